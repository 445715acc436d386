import { commonAnnotationsAdvisor } from '../advisors/common-annotations.ts';
import { helmDefaultsAdvisor } from '../advisors/helm-defaults.ts';
import { immutableTemplateAdvisor } from '../advisors/immutable-templates.ts';
import { JsonPatchAdvisor } from '../advisors/json-patches.ts';
import { renamedDeletionAdvisor } from '../advisors/renamed-deletions.ts';
import { prepareFile } from '../apply/prepare-file.ts';
import { readPatchIndex } from '../manifests/kustomize/patch-index.ts';
import { isManifestByName, type ListedFile } from '../manifests/read/files.ts';
import type { ObjectResult } from '../model/object-result.ts';
import type { Advisor } from '../plan/advisor.ts';
import { makePlan } from '../plan/make-plan.ts';
import { previewsInPlan } from '../plan/plan.ts';
import type { CompiledRule } from '../rules/compiled-rule.ts';
import type { Evaluator } from '../rules/evaluator.ts';
import { type ManifestSearch, manifestSource } from '../sources/manifests/manifest-source.ts';
import type { ManifestTarget } from '../sources/manifests/manifest-target.ts';

interface BreakageChecks {
  advisors: Advisor<ManifestTarget>[];
  protect: JsonPatchAdvisor['protect'];
}

type FileOptions = Parameters<typeof prepareFile>[2];

/** The checks for edits of files that would break a later build or apply. */
export async function breakageChecksFor(
  files: ListedFile[],
  rules: CompiledRule[],
  evaluator: Evaluator,
  search: ManifestSearch,
  options: FileOptions,
): Promise<BreakageChecks> {
  if (rules.every(({ isQuery }) => isQuery)) return { advisors: [], protect: (_, matches) => matches };

  // A base is edited as soon as it is read, so the operations on it, and the run's edits of those, must be known before.
  const index = await readPatchIndex(files.filter(isManifestByName));
  const withOperations = new Set(index.patches.flatMap(({ file, operations }) => (operations.length > 0 ? file : [])));
  const paths = search.nested
    ? files.filter(({ realPath }) => withOperations.has(realPath)).map(({ path }) => path)
    : [];
  const patchMatches = paths.length > 0 ? await previewEdits({ ...search, paths }, evaluator, options) : [];

  const jsonPatches = new JsonPatchAdvisor(index, patchMatches, search.nested);
  return {
    advisors: [
      jsonPatches,
      renamedDeletionAdvisor(),
      helmDefaultsAdvisor(),
      immutableTemplateAdvisor(index),
      commonAnnotationsAdvisor(index),
    ],
    protect: (file, matches) => jsonPatches.protect(file, matches),
  };
}

async function previewEdits(
  search: ManifestSearch,
  evaluator: Evaluator,
  options: FileOptions,
): Promise<ObjectResult[]> {
  const plan = await makePlan({
    source: manifestSource(search),
    evaluator,
    advisors: [],
    pickDisplayValues: () => ({}),
    prepareFile: (file, matches) => prepareFile(file, matches, options),
    onProgress: () => {},
  });
  return previewsInPlan(plan);
}
