import { checkKey } from '../model/keys.ts';
import { valueOfKey } from '../model/object.ts';
import type { ComputeContext, Computed, Edit, EditParseContext } from './edit.ts';

export function parseInherit(text: string, { name, annotations }: EditParseContext): Edit {
  const key = checkKey(text, name);
  const compute = ({ namespace }: ComputeContext) => inherited(key, namespace());
  return { typed: `${name} ${key}`, action: 'compute', field: annotations, key, inherits: true, compute };
}

function inherited(key: string, namespace: ReturnType<ComputeContext['namespace']>): Computed {
  if ('problem' in namespace) return namespace;
  const [value, other] = new Set(namespace.flatMap((annotations) => valueOfKey(annotations, key) ?? []));
  if (other !== undefined) {
    return { problem: `the manifests of its Namespace disagree about ${key}; run on one environment at a time` };
  }
  return value === undefined ? { inputs: { uninherited: [key] } } : { value };
}
