import { type Change, describeSlot, withChanges } from '../model/change.ts';
import { type Field, isAnnotations, isLabels, readField } from '../model/field.ts';
import { keyProblem, labelValueProblem } from '../model/keys.ts';
import type { KubeObject } from '../model/object.ts';
import { aliasProblem, isInPodTemplate, plainSlot, selectorUses } from '../model/pod-template.ts';
import { shapeProblem } from '../model/spec.ts';

const MAX_ANNOTATION_BYTES = 262_144;

/** Why the API server would reject the changes, so that a preview can say so without asking it. */
export function rejectionOf(object: KubeObject, changes: Change[]): string | undefined {
  const grown = new Set<Field>();
  for (const change of changes) {
    const { field, key } = isInPodTemplate(object, change) ? plainSlot(change) : change;
    const problem =
      (change.field === 'spec' && shapeProblem(object, change.key)) ||
      (field === 'template.labels' &&
        selectorUses(object, key) &&
        `its selector uses the ${describeSlot({ field, key })}, so its pods must keep that as it is`) ||
      (change.to !== null && valueProblem(field, key, change.to));
    if (problem) return problem;
    if (change.to !== null && isAnnotations(field)) grown.add(field);
  }
  return aliasProblem(changes) ?? sizeProblem(object, changes, grown);
}

function valueProblem(field: Field, key: string, value: string): string | undefined {
  const badKey = field !== 'spec' && keyProblem(key, isLabels(field) ? 'label' : 'annotation');
  if (badKey) return badKey;
  // The server would store U+FFFD in its place.
  if (/\p{Surrogate}/u.test(value)) return `the new value of ${key} would hold half of a character, such as an emoji`;
  const badValue = isLabels(field) ? labelValueProblem(value) : undefined;
  return badValue && `label ${key}: ${badValue}`;
}

function sizeProblem(object: KubeObject, changes: Change[], grown: Set<Field>): string | undefined {
  for (const field of grown) {
    const entries = Object.entries(readField(withChanges(object, changes), field));
    const bytes = entries.reduce((sum, [key, value]) => sum + Buffer.byteLength(key) + Buffer.byteLength(value), 0);
    if (bytes > MAX_ANNOTATION_BYTES) return `its annotations would pass the limit of ${MAX_ANNOTATION_BYTES} bytes`;
  }
  return undefined;
}
