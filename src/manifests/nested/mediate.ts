import { computeWrites } from '../../edit/changes.ts';
import { type Change, withChanges } from '../../model/change.ts';
import { type Decision, plannedUnless } from '../../model/decision.ts';
import { readField } from '../../model/field.ts';
import { patternMatchesKey } from '../../model/keys.ts';
import { enclosingObject, type KubeObject } from '../../model/object.ts';
import type { CompiledRule } from '../../rules/compiled.ts';
import { conditionHolds } from '../../select/match.ts';
import { assembleSelection } from '../../select/selection.ts';
import type { Notice } from '../../util/errors.ts';
import { DELETION } from '../edit/scalars.ts';
import { doubtsAboutPatch } from '../patches/patches.ts';

const outOfStep = {
  message: 'a patch holds the key and is not selected, though its base may be',
  hints: ['Compare what kustomize builds before and after, or edit the patch in a run of its own.'],
};

const unlabelled = {
  message: 'outside any object there are no labels, so the rows of the table that have a selector were passed over',
  hints: ['Check that each got the row that is meant for what it deploys.'],
};

/** Puts a rule to one annotation map. A key that the map deletes has no value to edit, but follows a rename or removal. */
export function mediateMap(
  { selection, edits, inputs }: CompiledRule,
  standIn: KubeObject,
  decideOn: (object: KubeObject) => Decision | undefined,
  warn: (notice: Notice) => void,
): Decision | undefined {
  // A table's row may ask for no key, or for its absence.
  const sought = selection.conditions.filter(({ negated }) => !negated);
  if (sought.length === 0) return undefined;
  if (enclosingObject(standIn) === null && inputs?.pins?.some(({ field }) => field === 'labels')) warn(unlabelled);
  const entries = Object.entries(readField(standIn, 'annotations'));
  const deleted = new Set<string | undefined>(entries.flatMap(([key, value]) => (value === DELETION ? key : [])));
  if (deleted.size === 0) return decideOn(standIn);

  const dropped = [...deleted].map((key = ''): Change => ({ field: 'annotations', key, from: DELETION, to: null }));
  const decision = decideOn(withChanges(standIn, dropped));
  if (decision?.result === 'failed') return decision;
  const written = new Set(decision?.changes.map(({ key }) => key));
  const following = computeWrites(standIn, edits, 'annotations')
    .writes.map(({ change }) => change)
    .filter(({ key }) => !written.has(key))
    .filter(({ key, source, from, to }) => (to === null ? deleted.has(key) : deleted.has(source) && from === null));

  if (decision || selection.matches(standIn)) {
    if (following.length > 0) return { result: 'planned', changes: [...(decision?.changes ?? []), ...following] };
    return decision ?? { result: edits.length > 0 ? 'unchanged' : 'matched', changes: [] };
  }
  // Whether the key that is deleted here moves depends on a value that stands elsewhere.
  const stranded = following.find(({ source = '' }) =>
    sought.some(({ pattern }) => patternMatchesKey(pattern, source)),
  );
  if (
    !stranded ||
    !assembleSelection({ ...selection, spec: { ...selection.spec, mapped: [] }, conditions: [] }).matches(standIn)
  ) {
    return undefined;
  }
  return plannedUnless(
    `it deletes ${stranded.source}, whatever its value; delete ${stranded.key} there too, by hand`,
    [],
  );
}

/** The same for a map in a patch, which seldom repeats the labels, fields or value that select its base. */
export function mediatePatchMap(
  rule: CompiledRule,
  standIn: KubeObject,
  decideOn: (object: KubeObject) => Decision | undefined,
  warn: (notice: Notice) => void,
): Decision | undefined {
  const decision = mediateMap(rule, standIn, decideOn, warn);
  if (decision?.result === 'planned') {
    for (const doubt of doubtsAboutPatch(rule, standIn, decision.changes)) warn(doubt);
  }
  const { conditions } = rule.selection;
  const sought = conditions.filter(({ negated }) => !negated);
  if (decision || sought.length === 0) return decision;
  const fits = conditions.every((condition) => conditionHolds(condition, readField(standIn, 'annotations')));
  const wouldChange = computeWrites(standIn, rule.edits, 'annotations').writes.some(
    ({ change: { renamed, source = '' } }) =>
      fits || (renamed && sought.some(({ pattern }) => patternMatchesKey(pattern, source))),
  );
  if (wouldChange) warn(outOfStep);
  return undefined;
}
