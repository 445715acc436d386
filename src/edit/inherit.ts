import { checkKey } from '../model/keys.ts';
import { valueAt } from '../model/object.ts';
import type { Computed, Edit, EditSetting, Surroundings } from './edit.ts';

export function parseInherit(text: string, { name, annotations }: EditSetting): Edit {
  const key = checkKey(text, name);
  const compute = ({ namespace }: Surroundings) => inherited(key, namespace());
  return { typed: `${name} ${key}`, action: 'compute', field: annotations, key, inherits: true, compute };
}

function inherited(key: string, namespace: ReturnType<Surroundings['namespace']>): Computed {
  if ('problem' in namespace) return namespace;
  const [value, other] = new Set(namespace.flatMap((annotations) => valueAt(annotations, key) ?? []));
  if (other !== undefined) {
    return { problem: `the manifests of its Namespace disagree about ${key}; run on one environment at a time` };
  }
  return value === undefined ? { grounds: { uninherited: [key] } } : { value };
}
