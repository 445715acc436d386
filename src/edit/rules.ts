import type { Change, Rule, Verdict } from '../model/change.ts';
import { dig, type KubeObject } from '../model/object.ts';
import { holdsSecretData } from '../model/secrets.ts';
import { askedAnnotations, asksAbout, type Selection } from '../select/selection.ts';
import { computeWrites } from './changes.ts';
import type { Edit } from './edit.ts';
import { rejectionOf } from './validate.ts';

export interface EditPolicy {
  /** `--overwrite`, where it was given. */
  overwrite?: boolean;
  /** Whether the changes go into a plan or a journal. */
  recorded: boolean;
  /** Whether the objects are live, not manifests. */
  live: boolean;
}

export type Decision = Omit<Verdict, 'annotations'>;

export const unchanged: Decision = { result: 'unchanged', changes: [] };
export const noLongerMatches: Decision = { result: 'skipped', changes: [], reason: 'it no longer matches' };

export function queryRule(selection: Selection, countedKey?: string): Rule {
  return (object) => ({ result: 'matched', annotations: askedAnnotations(selection, object, countedKey), changes: [] });
}

/** The rule of an ordinary run: select the object, then work out its changes afresh. */
export function editRule(selection: Selection, edits: Edit[], policy: EditPolicy): Rule {
  return ruleOf(selection, (object, inScope) => {
    if (!inScope || !selection.matches(object)) return noLongerMatches;
    const { writes, conflict } = computeWrites(object, edits, selection.field);
    if (conflict) return decide([], conflict);
    const effective = writes.filter(({ change }) => change.from !== change.to);
    if (effective.length === 0) return unchanged;

    const wanted = writes.map(({ change }) => change);
    const changes = effective.map(({ change }) => change);
    const unasked = effective.find(({ change, edit }) => !mayReplace(change, edit, selection, policy.overwrite));
    const problem =
      (unasked && `${describeKey(unasked.change)} already has another value; use --overwrite to replace it`) ??
      (policy.recorded ? secretProblem(object, wanted) : undefined) ??
      (policy.live ? liveProblem(object, changes) : undefined) ??
      rejectionOf(object, changes);
    const requires = wanted.flatMap(({ field, key, from, to, renamed }) =>
      renamed && to !== null && from === to ? { field, key, value: to } : [],
    );
    return { ...decide(changes, problem), requires: requires.length > 0 ? requires : undefined };
  });
}

export function ruleOf(selection: Selection, decideOn: (object: KubeObject, inScope: boolean) => Decision): Rule {
  return (object, inScope) => ({ ...decideOn(object, inScope), annotations: askedAnnotations(selection, object) });
}

export function decide(changes: Change[], problem: string | undefined): Decision {
  return problem ? { result: 'failed', changes, reason: problem } : { result: 'planned', changes };
}

/** You may replace what you asked about. */
function mayReplace({ field, key, from, to }: Change, edit: Edit, selection: Selection, overwrite?: boolean): boolean {
  if (from === null || to === null || edit.action === 'rewrite') return true;
  return overwrite ?? (field !== 'labels' && asksAbout(selection, key));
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
    object.apiVersion === 'batch/v1' && object.kind === 'Job' && dig(object, ['spec', 'suspend']) !== true;
  const editsTemplate = changes.some(({ field }) => field === 'template.annotations');
  return isFrozen && editsTemplate ? "a Job's pod template is immutable" : undefined;
}

export function describeKey({ field, key }: Pick<Change, 'field' | 'key'>): string {
  return `${field === 'labels' ? 'label' : 'annotation'} ${key}`;
}
