import { reason } from '../model/diagnostics/diagnostic.ts';
import { checkKey } from '../model/keys.ts';
import { valueOfKey } from '../model/object.ts';
import type { ComputedValue, ComputedValueInputs, Edit, EditParseContext, NamespaceAnnotations } from './edit.ts';

/** Parses `--inherit`, which copies an annotation from each object's Namespace. */
export function parseInherit(text: string, { flag, annotationsField: annotations }: EditParseContext): Edit {
  const key = checkKey(text, flag);
  const compute = ({ namespaceAnnotations }: ComputedValueInputs) => inheritedValue(key, namespaceAnnotations());
  return { asWritten: `${flag} ${key}`, action: 'compute', field: annotations, key, readsNamespace: true, compute };
}

function inheritedValue(key: string, namespaceAnnotations: NamespaceAnnotations): ComputedValue {
  if ('problem' in namespaceAnnotations) return namespaceAnnotations;
  const values = new Set(namespaceAnnotations.flatMap((annotations) => valueOfKey(annotations, key) ?? []));
  if (values.size > 1) return { problem: reason('inherited-value-ambiguous', { key }) };
  const [value] = values;
  return value === undefined ? { inputs: { uninherited: [key] } } : { value };
}
