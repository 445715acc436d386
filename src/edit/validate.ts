import { type Change, describeFieldKey, withChanges } from '../model/change.ts';
import { type Field, isAnnotations, isLabels, readField } from '../model/field.ts';
import { keyProblem, labelValueProblem } from '../model/keys.ts';
import { apiGroupOf, type KubeObject } from '../model/object.ts';
import { aliasProblem, canonicalFieldKey, isInPodTemplate, selectorUses } from '../model/pod-template.ts';
import { shapeProblem } from '../model/spec.ts';

const MAX_ANNOTATION_BYTES = 262_144;

/** The built-in fields below `spec` that hold a number or a percentage, by API group. */
const PERCENTAGE_FIELDS = new Map([
  ['apps', /^(strategy|updateStrategy)\.rollingUpdate\.(maxSurge|maxUnavailable)$/],
  ['policy', /^(minAvailable|maxUnavailable)$/],
]);

/** Why the API server would reject the changes, so that a preview can say so without asking it. */
export function whyServerWouldReject(object: KubeObject, changes: Change[]): string | undefined {
  const grown = new Set<Field>();
  for (const change of changes) {
    const { field, key } = isInPodTemplate(object, change) ? canonicalFieldKey(change) : change;
    const problem =
      (change.field === 'spec' && (shapeProblem(object, change.key) ?? percentageProblem(object, change))) ||
      (field === 'template.labels' &&
        selectorUses(object, key) &&
        `its selector uses the ${describeFieldKey({ field, key })}, so its pods must keep that as it is`) ||
      (change.to !== null && valueProblem(field, key, change.to));
    if (problem) return problem;
    if (change.to !== null && isAnnotations(field)) grown.add(field);
  }
  return aliasProblem(changes) ?? sizeProblem(object, changes, grown);
}

/** The server takes the number 1 and the string "1%" in such a field, but not the string "1". */
function percentageProblem({ apiVersion }: KubeObject, { key, to }: Change): string | undefined {
  if (to === null || /^\d+%$/.test(to) || !PERCENTAGE_FIELDS.get(apiGroupOf(apiVersion))?.test(key)) return undefined;
  return `.spec.${key} would be a string, which must be a percentage such as 25%; to set a number, use kubectl patch or edit the manifest`;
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
