import { apiGroupOf, getFieldByPath, isRecord, type StringMap } from '../../model/object.ts';
import { conditionHolds } from '../../select/match.ts';
import { parseLabelSelector } from '../../select/selectors.ts';
import { UsageError } from '../../util/errors.ts';
import type { Kustomization } from './kustomization-graph.ts';

/** What a patch's `target` can ask about an object. A patch says only some of this about the object that it changes. */
export interface ObjectIdentity {
  apiVersion?: string;
  kind?: string;
  name?: string;
  namespace?: string;
  labels?: StringMap;
  annotations?: StringMap;
}

export type TargetMatch = 'yes' | 'maybe' | 'no';

/** Whether a patch's target selects the object, after the `earlier` kustomizations have transformed it. */
export function matchTarget(target: unknown, object: ObjectIdentity, earlier: Kustomization[] = []): TargetMatch {
  if (!isRecord(target)) return 'no';
  const { apiVersion } = object;
  let { name, namespace } = object;
  for (const { value } of earlier) {
    const setting = (key: string) => String(getFieldByPath(value, [key]) ?? '');
    name &&= setting('namePrefix') + name + setting('nameSuffix');
    namespace = setting('namespace') || namespace;
  }
  const matches = [
    matchPattern(target.group, apiVersion && apiGroupOf(apiVersion)),
    matchPattern(target.version, apiVersion?.split('/').at(-1)),
    matchPattern(target.kind, object.kind),
    // Kustomize accepts the name and the namespace that the object has in its file, and also its current ones.
    matchPattern(target.name, object.name, name),
    matchPattern(target.namespace, object.namespace, namespace),
    matchSelector(target.labelSelector, object.labels, earlier, ['labels', 'commonLabels']),
    matchSelector(target.annotationSelector, object.annotations, earlier, ['commonAnnotations']),
  ];
  return (['no', 'maybe'] as const).find((match) => matches.includes(match)) ?? 'yes';
}

/** A field of a target is a regular expression for the whole value. */
function matchPattern(pattern: unknown, ...values: (string | undefined)[]): TargetMatch {
  if (!pattern) return 'yes';
  try {
    const regex = new RegExp(`^(?:${pattern})$`);
    if (values.some((value) => value !== undefined && regex.test(value))) return 'yes';
    return values.includes(undefined) ? 'maybe' : 'no';
  } catch {
    // Go accepts some expressions that JavaScript does not.
    return 'maybe';
  }
}

/** `fields` are those with which a kustomization can add the keys that the selector asks for. */
function matchSelector(
  selector: unknown,
  map: StringMap | undefined,
  earlier: Kustomization[],
  fields: string[],
): TargetMatch {
  if (!selector) return 'yes';
  try {
    const conditions = parseLabelSelector(String(selector));
    const added = JSON.stringify(earlier.map(({ value }) => fields.map((field) => getFieldByPath(value, [field]))));
    if (!map || conditions.some(({ pattern }) => added.includes(JSON.stringify(pattern)))) return 'maybe';
    return conditions.every((condition) => conditionHolds(condition, map)) ? 'yes' : 'no';
  } catch (error) {
    if (error instanceof UsageError) return 'maybe';
    throw error;
  }
}
