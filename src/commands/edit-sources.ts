import { SourcesWriter } from '../apply/sources-writer.ts';
import type { BuildOutput, BuiltObject } from '../builds/build.ts';
import { patchListOf, type WantedChange } from '../builds/placement/wanted-change.ts';
import { findProvenEdits, type ProvenEdits, type Refusal, type WantedEdit } from '../builds/proof/find-edits.ts';
import type { FindChangedSource } from '../builds/proof/source-snapshot.ts';
import { displayPath } from '../builds/repository.ts';
import type { Tracer } from '../builds/trace/tracer.ts';
import { hasErrors, type Reason, reason } from '../model/diagnostics/diagnostic.ts';
import { holdsSecretData } from '../model/secrets.ts';
import {
  type PendingItem,
  type Plan,
  type PlanItem,
  pendingItems,
  previewsInPlan,
  withDiagnostics,
} from '../plan/plan.ts';
import { skipAllWrites } from '../plan/skip-writes.ts';
import type { AddedPatches } from '../report/added-patches.ts';
import type { ShownFileEdit } from '../report/printers/file-diff.ts';
import { compareText } from '../text/wording.ts';
import type { PreparedPlan } from './run-context.ts';

/**
 * For `--in-place` on builds: finds the edits of source files that give the planned changes, and proves them.
 * `outputs` has every named build, also those with no match. If any object fails, the plan has nothing to write.
 */
export async function prepareSourceEdits(
  plan: Plan<BuiltObject>,
  outputs: BuildOutput[],
  findChangedSource: FindChangedSource,
  tracer: Tracer,
): Promise<Pick<PreparedPlan<BuiltObject>, 'plan' | 'writer' | 'fileEdits' | 'addedPatches'>> {
  const { context } = tracer.copy;
  const withNoFiles = { writer: new SourcesWriter([], findChangedSource, context.signal) };
  const skipAll = (failed: Plan<BuiltObject>) => ({
    ...withNoFiles,
    plan: skipAllWrites(reason('other-object-failed', {}), failed),
  });
  const wantedEdits = pendingItems(plan.items).map(wantedEditOf);
  if (hasErrors(plan.diagnostics) || previewsInPlan(plan).some(({ result }) => result === 'failed'))
    return skipAll(plan);
  if (wantedEdits.length === 0) return { ...withNoFiles, plan };

  const proven = await findProvenEdits(wantedEdits, outputs, tracer);
  const withWarnings = withDiagnostics(plan, proven.warnings);
  if (proven.refusals.length > 0) {
    // A file that changed meanwhile can cause any mismatch.
    const changed = findChangedSource();
    const reasonOf = (refusal: Refusal) =>
      changed ? reason('source-changed', { file: displayPath(changed) }) : reasonOfRefusal(refusal);
    return skipAll({ ...withWarnings, items: withFailures(plan.items, proven.refusals, reasonOf) });
  }
  const writer = new SourcesWriter([...proven.files.values()], findChangedSource, context.signal);
  return { plan: withWarnings, writer, fileEdits: shownFileEdits(proven), addedPatches: addedPatches(proven) };
}

function wantedEditOf({ writeTarget, edit }: PendingItem<BuiltObject>): WantedEdit {
  const { changes, ruleResults } = edit;
  const selectedKeys = [edit, ...ruleResults].flatMap(({ selectedAnnotations = {} }) =>
    Object.keys(selectedAnnotations),
  );
  return { built: writeTarget, changes, selectedKeys, isNested: ruleResults.some(({ map }) => map) };
}

function withFailures(
  items: PlanItem<BuiltObject>[],
  refusals: Refusal[],
  reasonOf: (refusal: Refusal) => Reason,
): PlanItem<BuiltObject>[] {
  const byChange = new Map(refusals.map((refusal) => [refusal.wanted.change, refusal]));
  return items.map((item) => {
    const [refusal] = item.is === 'pending' ? item.edit.changes.flatMap((change) => byChange.get(change) ?? []) : [];
    return refusal ? { is: 'final', preview: { ...item.preview, result: 'failed', reason: reasonOf(refusal) } } : item;
  });
}

function reasonOfRefusal({ wanted, obstacle }: Refusal): Reason {
  const { field, key } = wanted.change;
  return reason('source-not-editable', { field, key, source: sourceOf(wanted), obstacle });
}

function sourceOf({ target, change }: WantedChange): string | undefined {
  const line = target.trace.lineOf(change);
  return line && `${displayPath(line.file)}:${line.line}`;
}

function addedPatches({ newPatches }: ProvenEdits): AddedPatches[] {
  return newPatches
    .map(({ file, count, placements }) => ({
      file: displayPath(file),
      count,
      causes: placements.flatMap(({ wanted, obstacleAtSource: obstacle }) =>
        obstacle ? { obstacle, source: sourceOf(wanted) } : [],
      ),
    }))
    .sort((a, b) => compareText(a.file, b.file));
}

function shownFileEdits({ files, placements }: ProvenEdits): ShownFileEdit[] {
  const withSecretData = placements
    .filter(({ wanted: { target, change } }) =>
      [change.key, change.source].some((key) => holdsSecretData(target.object, key, change.from ?? change.to)),
    )
    .flatMap(({ edits, method, wanted: { target } }) => [
      ...edits.map(({ layer }) => layer.file.path),
      ...(patchListOf(method) && target.build.is === 'kustomization' ? [target.build.kustomization.file.path] : []),
    ]);
  return [...files.values()]
    .map((file) => ({ ...file, path: displayPath(file.path), holdsSecretData: withSecretData.includes(file.path) }))
    .sort((a, b) => compareText(a.path, b.path));
}
