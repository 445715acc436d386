import { idOf, type Slot, slotPath } from './change.ts';
import { hasPodTemplate, isOfTemplate, readField, templatePath } from './field.ts';
import { dig, isRecord, type KubeObject } from './object.ts';
import { specPath } from './spec.ts';

const TEMPLATE_MAP = /^(?:jobTemplate\.spec\.)?template\.metadata\.(annotations|labels)\.(?:\\.|[^.\\])+$/s;

export function isInPodTemplate(object: KubeObject, slot: Slot): boolean {
  if (slot.field !== 'spec') return isOfTemplate(slot.field);
  const path = slotPath(object.kind, slot);
  return hasPodTemplate(object) && templatePath(object.kind).every((name, depth) => path[depth] === name);
}

/** A path below `spec` may be another name for an annotation or a label of the template. */
export function plainSlot(slot: Slot): Slot {
  const map = slot.field === 'spec' && TEMPLATE_MAP.exec(slot.key)?.[1];
  if (!map) return slot;
  return { field: map === 'labels' ? 'template.labels' : 'template.annotations', key: specPath(slot.key).at(-1) ?? '' };
}

/** A patch can hold only one value for a place. */
export function aliasProblem(slots: Slot[]): string | undefined {
  const twice = slots.find(
    (slot) => plainSlot(slot) !== slot && slots.some((other) => idOf(other) === idOf(plainSlot(slot))),
  );
  return twice && `.spec.${twice.key} is edited both as a field and as a key of the pod template; keep one of them`;
}

/** Whether the workload finds its pods by this label. */
export function selectorUses(object: KubeObject, label: string): boolean {
  const written = dig(object, [...templatePath(object.kind).slice(0, -1), 'selector']);
  // A ReplicationController's selector is a plain map, which defaults to the template's labels.
  const selector = written ?? (object.kind === 'ReplicationController' && readField(object, 'template.labels'));
  if (!isRecord(selector)) return false;
  const { matchExpressions } = selector;
  return (
    typeof dig(selector, [label]) === 'string' ||
    dig(selector, ['matchLabels', label]) !== undefined ||
    (Array.isArray(matchExpressions) && matchExpressions.some((term) => dig(term, ['key']) === label))
  );
}
