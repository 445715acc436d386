import { type FieldKey, fieldKeyId, fieldKeyPath } from './change.ts';
import { hasPodTemplate, isPodTemplateField, podTemplatePath, readField } from './field.ts';
import { getPath, isRecord, type KubeObject } from './object.ts';
import { specPath } from './spec.ts';

const TEMPLATE_MAP = /^(?:jobTemplate\.spec\.)?template\.metadata\.(annotations|labels)\.(?:\\.|[^.\\])+$/s;

export function isInPodTemplate(object: KubeObject, slot: FieldKey): boolean {
  if (slot.field !== 'spec') return isPodTemplateField(slot.field);
  const path = fieldKeyPath(object.kind, slot);
  return hasPodTemplate(object) && podTemplatePath(object.kind).every((name, depth) => path[depth] === name);
}

/** A path below `spec` may be another name for an annotation or a label of the template. */
export function canonicalFieldKey(slot: FieldKey): FieldKey {
  const map = slot.field === 'spec' && TEMPLATE_MAP.exec(slot.key)?.[1];
  if (!map) return slot;
  return { field: map === 'labels' ? 'template.labels' : 'template.annotations', key: specPath(slot.key).at(-1) ?? '' };
}

/** A patch can hold only one value for a place. */
export function aliasProblem(slots: FieldKey[]): string | undefined {
  const twice = slots.find(
    (slot) =>
      canonicalFieldKey(slot) !== slot &&
      slots.some((other) => fieldKeyId(other) === fieldKeyId(canonicalFieldKey(slot))),
  );
  return twice && `.spec.${twice.key} is edited both as a field and as a key of the pod template; keep one of them`;
}

/** Whether the workload finds its pods by this label. */
export function selectorUses(object: KubeObject, label: string): boolean {
  const written = getPath(object, [...podTemplatePath(object.kind).slice(0, -1), 'selector']);
  // A ReplicationController's selector is a plain map, which defaults to the template's labels.
  const selector = written ?? (object.kind === 'ReplicationController' && readField(object, 'template.labels'));
  if (!isRecord(selector)) return false;
  const { matchExpressions } = selector;
  return (
    typeof getPath(selector, [label]) === 'string' ||
    getPath(selector, ['matchLabels', label]) !== undefined ||
    (Array.isArray(matchExpressions) && matchExpressions.some((term) => getPath(term, ['key']) === label))
  );
}
