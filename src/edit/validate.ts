import { type Change, withChanges } from '../model/change.ts';
import { readField } from '../model/field.ts';
import { keyProblem, labelValueProblem } from '../model/keys.ts';
import type { KubeObject } from '../model/object.ts';

const MAX_ANNOTATION_BYTES = 262_144;

/** Why the API server would reject the changes, so that a preview can say so without asking it. */
export function rejectionOf(object: KubeObject, changes: Change[]): string | undefined {
  const written = changes.filter((change): change is Change & { to: string } => change.to !== null);
  for (const { field, key, to } of written) {
    const problem = keyProblem(key, field === 'labels' ? 'label' : 'annotation');
    if (problem) return problem;
    // The server would store U+FFFD in its place.
    if (/\p{Surrogate}/u.test(to)) return `the new value of ${key} would hold half of a character, such as an emoji`;
    const valueProblem = field === 'labels' && labelValueProblem(to);
    if (valueProblem) return `label ${key}: ${valueProblem}`;
  }

  const annotation = written.find(({ field }) => field !== 'labels');
  if (!annotation) return undefined;
  const entries = Object.entries(readField(withChanges(object, changes), annotation.field));
  const bytes = entries.reduce((sum, [key, value]) => sum + Buffer.byteLength(key) + Buffer.byteLength(value), 0);
  if (bytes <= MAX_ANNOTATION_BYTES) return undefined;
  return `its annotations would pass the limit of ${MAX_ANNOTATION_BYTES} bytes`;
}
