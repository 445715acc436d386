import { type Change, changesOfMembers, objectAfterChanges } from '../model/change.ts';
import { type Reason, reason } from '../model/diagnostics/diagnostic.ts';
import { type Field, type FieldKey, isAnnotations, isLabels, readAnnotationsOrLabels } from '../model/field.ts';
import { findKeySyntaxError, isValidLabelValue } from '../model/keys.ts';
import { apiGroupOf, type KubeObject } from '../model/object.ts';
import { asPodTemplateKey, findFieldEditedTwice, isInPodTemplate, selectorUsesLabel } from '../model/pod-template.ts';
import { whyFieldCannotBeReached } from '../model/spec.ts';
import { isTyped } from '../model/typed-value.ts';

const MAX_ANNOTATION_BYTES = 262_144;

/** The built-in fields below `spec` that hold a number or a percentage, by API group. */
const PERCENTAGE_FIELDS = new Map([
  ['apps', /^(strategy|updateStrategy)\.rollingUpdate\.(maxSurge|maxUnavailable)$/],
  ['policy', /^(minAvailable|maxUnavailable)$/],
]);

/** Why the API server would reject the changes. This lets a preview show the failure without sending a request. */
export function whyServerWouldReject(object: KubeObject, changes: Change[]): Reason | undefined {
  const annotationFieldsWithNewValues = new Set<Field>();
  for (const change of changes.flatMap(changesOfMembers)) {
    const fieldKey = isInPodTemplate(object, change) ? asPodTemplateKey(change) : change;
    const problem =
      specFieldProblem(object, change) ??
      templateLabelInSelectorProblem(object, fieldKey) ??
      (isTyped(change.to) ? typedValueProblem(fieldKey, change) : keyOrValueProblem(fieldKey, change.to));
    if (problem) return problem;
    if (change.to !== null && isAnnotations(fieldKey.field)) annotationFieldsWithNewValues.add(fieldKey.field);
  }
  return findFieldEditedTwice(changes) ?? annotationSizeProblem(object, changes, annotationFieldsWithNewValues);
}

function specFieldProblem(object: KubeObject, change: Change): Reason | undefined {
  if (change.field !== 'spec') return undefined;
  return whyFieldCannotBeReached(object, change.key) ?? percentageProblem(object, change);
}

/** In a field such as `maxSurge`, the server accepts the number 1 and the string "1%", but not the string "1". */
function percentageProblem({ apiVersion }: KubeObject, { key, to }: Change): Reason | undefined {
  if (typeof to !== 'string' || /^\d+%$/.test(to)) return undefined;
  const isPercentageField = PERCENTAGE_FIELDS.get(apiGroupOf(apiVersion))?.test(key);
  return isPercentageField ? reason('percentage-expected', { path: `.spec.${key}` }) : undefined;
}

function templateLabelInSelectorProblem(object: KubeObject, { field, key }: FieldKey): Reason | undefined {
  if (field !== 'template.labels' || !selectorUsesLabel(object, key)) return undefined;
  return reason('label-used-by-selector', { label: key });
}

function typedValueProblem({ field }: FieldKey, { key }: Change): Reason | undefined {
  return field === 'spec' ? undefined : reason('string-expected', { path: `.spec.${key}` });
}

function keyOrValueProblem({ field, key }: FieldKey, value: string | null): Reason | undefined {
  if (value === null) return undefined;
  const keyType = isLabels(field) ? 'label' : 'annotation';
  const syntaxError = field !== 'spec' && findKeySyntaxError(key, keyType);
  if (syntaxError) return reason('invalid-key', { key, keyType, syntaxError });
  // The server would replace a lone surrogate with U+FFFD, and so store another value than the preview showed.
  if (/\p{Surrogate}/u.test(value)) return reason('invalid-unicode', { key });
  if (isLabels(field) && !isValidLabelValue(value)) return reason('invalid-label-value', { label: key });
  return undefined;
}

function annotationSizeProblem(object: KubeObject, changes: Change[], fields: Set<Field>): Reason | undefined {
  for (const field of fields) {
    const entries = Object.entries(readAnnotationsOrLabels(objectAfterChanges(object, changes), field));
    const bytes = entries.reduce((sum, [key, value]) => sum + Buffer.byteLength(key) + Buffer.byteLength(value), 0);
    if (bytes > MAX_ANNOTATION_BYTES) return reason('annotations-too-large', { maxBytes: MAX_ANNOTATION_BYTES });
  }
  return undefined;
}
