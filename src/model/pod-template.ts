import { fieldKeyId, fieldKeyPath } from './change.ts';
import { type Reason, reason } from './diagnostics/diagnostic.ts';
import {
  type FieldKey,
  hasPodTemplate,
  isNestedField,
  isPodTemplateField,
  podTemplatePath,
  readAnnotationsOrLabels,
} from './field.ts';
import { getFieldByPath, isRecord, type KubeObject } from './object.ts';
import { specPath } from './spec.ts';

const PATH_TO_TEMPLATE_KEY = /^(?:jobTemplate\.spec\.)?template\.metadata\.(annotations|labels)\.(?:\\.|[^.\\])+$/s;

export function isInPodTemplate(object: KubeObject, fieldKey: FieldKey): boolean {
  if (fieldKey.field !== 'spec' && !isNestedField(fieldKey.field)) return isPodTemplateField(fieldKey.field);
  const path = fieldKeyPath(object.kind, fieldKey);
  return hasPodTemplate(object) && podTemplatePath(object.kind).every((name, depth) => path[depth] === name);
}

/** Whether the key is in a map from which an operator or a chart makes a pod template, such as `podAnnotations`. */
export function feedsPodTemplate(object: KubeObject, fieldKey: FieldKey): boolean {
  if (!isNestedField(fieldKey.field)) return false;
  const path = fieldKeyPath(object.kind, fieldKey);
  const hasContainers = getFieldByPath(object, [...path.slice(0, -3), 'spec', 'containers']) !== undefined;
  return (
    /\.pod(Annotations$|(Metadata|Template)?\.)/.test(fieldKey.field) || (path.at(-3) === 'metadata' && hasContainers)
  );
}

/** If a path below `spec` leads to an annotation or a label of the pod template, returns it as that annotation or label. */
export function asPodTemplateKey(fieldKey: FieldKey): FieldKey {
  const map = fieldKey.field === 'spec' && PATH_TO_TEMPLATE_KEY.exec(fieldKey.key)?.[1];
  if (!map) return fieldKey;
  return {
    field: map === 'labels' ? 'template.labels' : 'template.annotations',
    key: specPath(fieldKey.key).at(-1) ?? '',
  };
}

/** Finds a key of the pod template that is edited directly and also by its path. One patch cannot hold both values. */
export function findFieldEditedTwice(fieldKeys: FieldKey[]): Reason | undefined {
  const duplicate = fieldKeys.find((fieldKey) => {
    const templateKey = asPodTemplateKey(fieldKey);
    return templateKey !== fieldKey && fieldKeys.some((other) => fieldKeyId(other) === fieldKeyId(templateKey));
  });
  if (duplicate) return reason('field-edited-twice', { path: `.spec.${duplicate.key}` });
  const outer = fieldKeys.find(({ field, key }) => field === 'spec' && fieldKeys.some((other) => isInside(key, other)));
  return outer && reason('fields-overlap', { path: `.spec.${outer.key}` });
}

/** The kind is not known here, so this tries both places of a pod template. */
function isInside(outerSpecKey: string, inner: FieldKey): boolean {
  const outerPath = specPath(outerSpecKey);
  return ['Deployment', 'CronJob']
    .map((kind) => fieldKeyPath(kind, inner))
    .some((path) => path.length > outerPath.length && outerPath.every((name, depth) => path[depth] === name));
}

/** Whether the workload finds its pods by this label. */
export function selectorUsesLabel(object: KubeObject, label: string): boolean {
  const declaredSelector = getFieldByPath(object, [...podTemplatePath(object.kind).slice(0, -1), 'selector']);
  // A ReplicationController's selector is a plain map, which defaults to the template's labels.
  const selector =
    declaredSelector ?? (object.kind === 'ReplicationController' && readAnnotationsOrLabels(object, 'template.labels'));
  if (!isRecord(selector)) return false;
  const { matchExpressions } = selector;
  return (
    typeof getFieldByPath(selector, [label]) === 'string' ||
    getFieldByPath(selector, ['matchLabels', label]) !== undefined ||
    (Array.isArray(matchExpressions) && matchExpressions.some((term) => getFieldByPath(term, ['key']) === label))
  );
}
