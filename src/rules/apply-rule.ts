import { computeWrites } from '../edit/changes.ts';
import type { Edit } from '../edit/edit.ts';
import { whyServerWouldReject } from '../edit/validate.ts';
import { type Change, currentValue, describeFieldKey } from '../model/change.ts';
import { type Decision, plannedUnless, unchanged } from '../model/decision.ts';
import { isAnnotations } from '../model/field.ts';
import { getPath, type KubeObject } from '../model/object.ts';
import { isInPodTemplate } from '../model/pod-template.ts';
import { holdsSecretData } from '../model/secrets.ts';
import { specPath } from '../model/spec.ts';
import { asksAbout } from '../select/selection.ts';
import { namesPath } from '../select/where/inspect.ts';
import { quoted } from '../text/wording.ts';
import type { CompiledRule } from './compiled.ts';

export interface Policy {
  /** Whether the changes go into a plan or a journal. */
  isRecorded: boolean;
  /** Whether the objects are live, not manifests. */
  isLive: boolean;
}

const matched: Decision = { result: 'matched', changes: [] };

/** What one rule does to an object that it selects. */
export function applyRule(rule: CompiledRule, object: KubeObject, { isRecorded, isLive }: Policy): Decision {
  const { selection, edits } = rule;
  if (rule.isQuery) return matched;
  const { writes, conflict } = computeWrites(object, edits, selection.field);
  const refusal = conflict ?? changedSinceExport(rule, object);
  if (refusal) return plannedUnless(refusal, []);
  const effective = writes.filter(({ change }) => change.from !== change.to);
  if (effective.length === 0) return unchanged;

  const wanted = writes.map(({ change }) => change);
  const changes = effective.map(({ change }) => change);
  const unasked = effective.find(({ change, edit }) => !mayReplace(change, edit, rule));
  const permission = rule.location ? '"overwrite: true"' : '--overwrite';
  const problem =
    (unasked && `${describeFieldKey(unasked.change)} already has another value; use ${permission} to replace it`) ??
    (isRecorded ? secretProblem(object, wanted) : undefined) ??
    (isLive ? liveProblem(object, changes) : undefined) ??
    whyServerWouldReject(object, changes);
  const requires = wanted.flatMap(({ field, key, from, to, renamed }) =>
    renamed && to !== null && from === to ? { field, key, value: to } : [],
  );
  return { requires: requires.length > 0 ? requires : undefined, ...plannedUnless(problem, changes) };
}

/** An edited cell is written only over the value that the person who edited it saw. */
function changedSinceExport({ expectedChanges = [] }: CompiledRule, object: KubeObject): string | undefined {
  const show = (value: string | null) => (value === null ? 'absent' : quoted(value));
  const reasons = expectedChanges.flatMap((change) => {
    const value = currentValue(object, change);
    if (value === change.from || value === change.to) return [];
    if (holdsSecretData(object, change.key)) return `${change.key} holds the Secret's data, which a sheet cannot edit`;
    return `${describeFieldKey(change)} is now ${show(value)}, but the sheet says that it was ${show(change.from)}`;
  });
  return reasons.length > 0 ? `${reasons.join('; ')}; export the sheet again and repeat the edit` : undefined;
}

/** You may replace what you asked about. */
function mayReplace({ field, key, from, to }: Change, edit: Edit, { selection, overwrite }: CompiledRule): boolean {
  if (from === null || to === null || edit.action === 'rewrite') return true;
  if (edit.replaces) return overwrite ?? true;
  if (field === 'spec') return overwrite ?? selection.filters.some((filter) => namesPath(filter, specPath(key)));
  return overwrite ?? (isAnnotations(field) && asksAbout(selection, key));
}

export function secretProblem(object: KubeObject, changes: Change[]): string | undefined {
  const key = changes.flatMap((change) => [change.key, change.source]).find((name) => holdsSecretData(object, name));
  return key && `${key} holds the Secret's data, which must not be recorded; edit it with --no-journal and no plan`;
}

function liveProblem(object: KubeObject, changes: Change[]): string | undefined {
  if (!object.metadata.uid || !object.metadata.resourceVersion) {
    return 'it has no uid or resourceVersion to guard a patch with';
  }
  // The server lets the template of a Job change only while the Job is suspended.
  const isFrozen =
    object.apiVersion === 'batch/v1' && object.kind === 'Job' && getPath(object, ['spec', 'suspend']) !== true;
  const editsTemplate = changes.some((change) => isInPodTemplate(object, change));
  return isFrozen && editsTemplate ? "a Job's pod template is immutable" : undefined;
}
