import { type ComputedWrite, computeWrites } from '../edit/compute-writes.ts';
import type { Edit } from '../edit/edit.ts';
import { whyServerWouldReject } from '../edit/server-validation.ts';
import { type Change, currentValue } from '../model/change.ts';
import { type Decision, failed, plannedOrFailed, unchanged } from '../model/decision.ts';
import type { OutdatedSheetCell } from '../model/diagnostics/codes/rules.ts';
import { type Reason, reason } from '../model/diagnostics/diagnostic.ts';
import { isAnnotations } from '../model/field.ts';
import { patternMatchesKey } from '../model/keys.ts';
import { formatKeyAndPath, type MemberPath } from '../model/member-path.ts';
import { getFieldByPath, type KubeObject } from '../model/object.ts';
import { isInPodTemplate } from '../model/pod-template.ts';
import { holdsSecretData } from '../model/secrets.ts';
import { specPath } from '../model/spec.ts';
import { fromKeyValue, hasNullInside, textOfValue } from '../model/typed-value.ts';
import { selectionNamesMember } from '../select/selection.ts';
import { filterReadsExactPath } from '../select/where/analyze-filter.ts';
import type { CompiledRule } from './compiled-rule.ts';

export interface EvaluationOptions {
  /** True if the changes will be stored in a plan file or a journal. */
  isRecorded: boolean;
  /** True if the objects come from a cluster, and false if they come from manifests. */
  isLive: boolean;
}

const matched: Decision = { result: 'matched', changes: [] };

/** Decides what one rule does to an object that the rule selects. */
export function applyRule(rule: CompiledRule, object: KubeObject, { isRecorded, isLive }: EvaluationOptions): Decision {
  if (rule.isQuery) return matched;
  const { writes, problem: conflict } = computeWrites(object, rule.edits, rule.selection.field);
  const whyNotEditable = conflict ?? findChangesSinceExport(rule, object);
  if (whyNotEditable) return failed(whyNotEditable);
  const neededWrites = writes.filter(({ change }) => change.from !== change.to);
  if (neededWrites.length === 0) return unchanged;

  const requestedChanges = writes.map(({ change }) => change);
  const changes = neededWrites.map(({ change }) => change);
  const problem =
    findForbiddenOverwrite(rule, neededWrites) ??
    (isRecorded ? whyChangesCannotBeRecorded(object, requestedChanges) : undefined) ??
    (isLive ? whyLiveObjectCannotBePatched(object, changes) : undefined) ??
    whyServerWouldReject(object, changes);
  const decision = plannedOrFailed(problem, changes);

  // If the new key of a rename has the value already, removing the old key is safe only while that stays true.
  const requires = requestedChanges.flatMap(({ field, key, from, to, renamed }) =>
    renamed && typeof to === 'string' && from === to ? { field, key, value: to } : [],
  );
  return requires.length > 0 ? { ...decision, patchDetails: { requires } } : decision;
}

/** An edited cell of a sheet may replace only the value that was exported, because its editor saw only that value. */
function findChangesSinceExport({ expectedChanges = [] }: CompiledRule, object: KubeObject): Reason | undefined {
  const cells = expectedChanges.flatMap(({ field, key, from, to }): OutdatedSheetCell | [] => {
    const current = currentValue(object, { field, key });
    if (current === from || current === to) return [];
    if (holdsSecretData(object, key)) return { field, key, holdsSecretData: true };
    return { field, key, holdsSecretData: false, exported: textOfValue(from), current: textOfValue(current) };
  });
  return cells.length > 0 ? reason('changed-since-export', { cells }) : undefined;
}

function findForbiddenOverwrite(rule: CompiledRule, writes: ComputedWrite[]): Reason | undefined {
  for (const { change, edit, replacedMembers = [] } of writes) {
    // The empty path stands for the whole value. An item edit replaces nothing.
    const replaced = edit.action === 'edit-part' ? replacedMembers : [[]];
    const forbidden = replaced.find((path) => !mayOverwrite(change, path, edit, rule));
    if (!forbidden) continue;
    const key = formatKeyAndPath(change.key, forbidden);
    return reason('overwrite-needed', { field: change.field, key, isInRulesFile: rule.location !== undefined });
  }
  return undefined;
}

/** Whether a rule may replace an existing value. Without `--overwrite`, one of its conditions must name that key or member. */
function mayOverwrite(
  { field, key, from, to }: Change,
  member: MemberPath,
  edit: Edit,
  { selection, edits, overwrite }: CompiledRule,
): boolean {
  if (from === null || to === null || edit.action === 'rewrite') return true;
  if (overwrite !== undefined) return overwrite;
  if (edit.overwritesByDefault) return true;
  // To Kubernetes, false is the same as not set, and the server writes it as the default of fields such as `suspend`.
  if (fromKeyValue(from) === false && fromKeyValue(to) === true) return true;
  if (field === 'spec') return selection.filters.some((filter) => filterReadsExactPath(filter, specPath(key)));
  if (!isAnnotations(field)) return false;
  const isNamedByReplace = edits.some((other) => other.action === 'rewrite' && patternMatchesKey(other.key, key));
  return isNamedByReplace || selectionNamesMember(selection, key, member);
}

/** Fails changes that would put a Secret's data into a plan file or a journal. */
export function whyChangesCannotBeRecorded(object: KubeObject, changes: Change[]): Reason | undefined {
  const key = changes.flatMap((change) => [change.key, change.source]).find((name) => holdsSecretData(object, name));
  return key ? reason('secret-data-not-recordable', { key }) : undefined;
}

export function whyLiveObjectCannotBePatched(object: KubeObject, changes: Change[]): Reason | undefined {
  if (!object.metadata.uid || !object.metadata.resourceVersion) return reason('no-resource-version', {});
  const withNull = changes.find(({ from }) => hasNullInside(fromKeyValue(from)));
  if (withNull) return reason('field-holds-null', { path: `.spec.${withNull.key}` });
  // The server lets the pod template of a Job change only while the Job is suspended.
  const hasImmutableTemplate =
    object.apiVersion === 'batch/v1' && object.kind === 'Job' && getFieldByPath(object, ['spec', 'suspend']) !== true;
  const editsTemplate = changes.some((change) => isInPodTemplate(object, change));
  return hasImmutableTemplate && editsTemplate ? reason('job-template-immutable', {}) : undefined;
}
