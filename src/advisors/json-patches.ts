import path from 'node:path';
import { type AffectedOperation, affectedOperations } from '../manifests/kustomize/affected-operations.ts';
import { deploymentToolPatchesIn, type ListedPatch } from '../manifests/kustomize/listed-patches.ts';
import type { PatchIndex } from '../manifests/kustomize/patch-index.ts';
import { describeNestedPath } from '../manifests/nested/nested-path.ts';
import type { ParsedFile } from '../manifests/read/reader.ts';
import { realPathOf } from '../manifests/read/related-files.ts';
import type { Change } from '../model/change.ts';
import type { OperationLocation } from '../model/diagnostics/codes/breakage.ts';
import { type Diagnostic, type Reason, reason } from '../model/diagnostics/diagnostic.ts';
import { isAnnotations } from '../model/field.ts';
import type { ObjectRef } from '../model/object.ts';
import type { ObjectResult } from '../model/object-result.ts';
import type { Advisor } from '../plan/advisor.ts';
import type { PageMatch } from '../plan/make-plan.ts';
import { type ChangedKey, keyChangesInBuiltObjects } from '../sources/manifests/changed-keys.ts';
import type { ManifestTarget } from '../sources/manifests/manifest-target.ts';
import { groupBy } from '../util/group-by.ts';
import { warningsForPlanned } from './planned-matches.ts';

/** The changes that the run makes to one JSON patch operation. */
type ChangesToOperation = (affected: AffectedOperation) => Change[];

/** Protects the JSON patch operations that depend on a key or a map which the run takes away. */
export class JsonPatchAdvisor implements Advisor<ManifestTarget> {
  readonly #index: PatchIndex;
  readonly #nested: boolean;
  readonly #changesTo: ChangesToOperation;
  readonly #notes: { ref: ObjectRef; cause: Reason }[] = [];
  /** Any file may hold a Flux or Argo CD object, so its patches are known only after the search. */
  readonly #toolPatches: ListedPatch[] = [];
  readonly #changedKeys: { ref: ObjectRef; key: ChangedKey }[] = [];

  /** `patchMatches` is what the run will do in the files that hold the operations of `index`. */
  constructor(index: PatchIndex, patchMatches: ObjectResult[], nested: boolean) {
    this.#index = index;
    this.#nested = nested;
    this.#changesTo = changesToOperations(patchMatches);
  }

  visitFile(file: ParsedFile): void {
    for (const { source } of file.documents) this.#toolPatches.push(...deploymentToolPatchesIn(file, source));
  }

  /** Fails a match that is known to break an operation, and keeps an emptied map that an operation needs. */
  protect(file: ParsedFile, matches: PageMatch<ManifestTarget>[]): PageMatch<ManifestTarget>[] {
    const hasPatches = matches.length > 0 && this.#index.patches.length > 0;
    const builds = hasPatches ? this.#index.buildsOf(file.path) : [];
    return matches.map((match) => {
      const { item, target } = match;
      if (item.is !== 'pending') return match;
      const { ref, changes } = item.preview;
      const needingMap = new Set<Change>();
      for (const key of keyChangesInBuiltObjects(target, changes)) {
        if (key.change.from !== null) this.#changedKeys.push({ ref, key: withOnlyTypeAndName(key) });
        const affected = builds.flatMap((build) => affectedOperations(key, build));
        const broken = affected.filter((one) => !followsEdit(one, key, this.#changesTo(one)));
        // An empty `commonAnnotations` adds no map to the objects, so keeping it would not help.
        const isSavedByMap = ({ needs }: AffectedOperation) => needs === 'map' && key.writtenIn !== 'commonAnnotations';
        if (broken.some(isSavedByMap)) needingMap.add(key.change);
        const unsaved = broken.filter((one) => !isSavedByMap(one) && !needsOnlyOwnAnnotations(one));
        const certain = key.writtenIn === 'object' ? unsaved.filter(({ isCertain }) => isCertain) : [];
        if (certain.length > 0) {
          const failure = reason('json-patch-would-break', this.#detailsOf(key, certain));
          return { target, item: { is: 'final', preview: { ...item.preview, result: 'failed', reason: failure } } };
        }
        this.#note(ref, key, unsaved);
      }
      if (needingMap.size === 0) return match;
      const keepingMaps = changes.map((change) => (needingMap.has(change) ? { ...change, keepsMap: true } : change));
      return { target, item: { ...item, preview: { ...item.preview, changes: keepingMaps } } };
    });
  }

  checkPlan(matches: ObjectResult[]): Diagnostic[] {
    if (this.#toolPatches.length > 0) {
      const changesTo = changesToOperations(matches);
      const build = this.#toolPatches.map((patch) => ({ patch, earlier: [] }));
      for (const { ref, key } of this.#changedKeys) {
        const broken = affectedOperations(key, build).filter(
          (one) => !needsOnlyOwnAnnotations(one) && !followsEdit(one, key, changesTo(one)),
        );
        this.#note(ref, key, broken);
      }
    }
    return warningsForPlanned(this.#notes, matches);
  }

  #note(ref: ObjectRef, key: ChangedKey, affected: AffectedOperation[]): void {
    for (const sameNeed of groupBy(affected, ({ needs }) => needs).values()) {
      this.#notes.push({ ref, cause: reason('json-patch-may-break', this.#detailsOf(key, sameNeed)) });
    }
  }

  #detailsOf({ change: { field, key } }: ChangedKey, affected: AffectedOperation[]) {
    const distinct = new Map(affected.map((one) => [one.operation, one]));
    const operations = [...distinct.values()].map(
      ({ patch, operation }): OperationLocation => ({
        op: operation.op,
        file: patch.file === '-' ? 'standard input' : path.relative('', patch.file),
        line: operation.line(),
      }),
    );
    const { needs } = affected[0] as AffectedOperation;
    return { field, key, needs, operations, suggestsNested: !this.#nested && isAnnotations(field) };
  }
}

/** The layers between an object and a patch of Flux or Argo CD are unknown, and may give it another namespace or other labels. */
function withOnlyTypeAndName(key: ChangedKey): ChangedKey {
  const { apiVersion, kind, name } = key.object;
  return { ...key, object: { apiVersion, kind, name } };
}

/** While the operations under `patches` run, every object has annotations, as kustomize keeps its own notes there. */
function needsOnlyOwnAnnotations({ needs, patch, operation }: AffectedOperation): boolean {
  return needs === 'map' && !patch.runsLast && operation.path[0] === 'metadata' && operation.path[1] === 'annotations';
}

/** Whether the run makes the same change in the operation or, if only the map is needed, removes the operation. */
function followsEdit({ needs, operation }: AffectedOperation, { change }: ChangedKey, changes: Change[]): boolean {
  if (needs !== 'map') return changes.some(({ key, to }) => key === change.key && to === change.to);
  const isRemoved = changes.length > 0 && changes.every(({ to, deletion }) => to === null && deletion !== 'added');
  return isRemoved && changes.some(({ key }) => key === operation.path.at(-1));
}

function changesToOperations(matches: ObjectResult[]): ChangesToOperation {
  const plannedMaps = matches.filter(({ result, ref }) => result === 'planned' && ref.path !== undefined);
  const byPlace = groupBy(plannedMaps, ({ ref }) => `${realPathOf(ref.file ?? '-')} ${ref.path}`);
  return ({ patch, operation }) => {
    const place = `${realPathOf(patch.file)} ${describeNestedPath(operation.nestedPath)}`;
    return [place, `${place}.value`].flatMap((id) => byPlace.get(id) ?? []).flatMap(({ changes }) => changes);
  };
}
