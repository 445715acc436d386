import { commonAnnotationsAdvisor } from '../advisors/common-annotations.ts';
import { helmDefaultsAdvisor } from '../advisors/helm-defaults.ts';
import { immutableTemplateAdvisor } from '../advisors/immutable-templates.ts';
import { JsonPatchAdvisor } from '../advisors/json-patches.ts';
import { prepareFile } from '../apply/prepare-file.ts';
import type { ListedPatch } from '../manifests/kustomize/listed-patches.ts';
import { readPatchIndex } from '../manifests/kustomize/patch-index.ts';
import type { ManifestReader } from '../manifests/read/reader.ts';
import { isAnnotationMapName } from '../model/annotation-maps/role.ts';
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
  reader: ManifestReader,
  rules: CompiledRule[],
  evaluator: Evaluator,
  search: ManifestSearch,
  options: FileOptions,
): Promise<BreakageChecks> {
  if (rules.every(({ isQuery }) => isQuery)) return { advisors: [], protect: (_, matches) => matches };

  // A base is edited as soon as it is read, so the operations on it, and the run's edits of those, must be known before.
  const kustomizations = await reader.kustomizations();
  const index = await readPatchIndex(kustomizations, reader.files);
  const editable = new Set(
    search.nested ? index.patches.filter(hasOperationOnAnnotations).map(({ file }) => file) : [],
  );
  const paths = reader.files.filter(({ realPath }) => editable.has(realPath)).map(({ path }) => path);
  const patchMatches =
    paths.length > 0 ? await previewEdits({ ...search, paths, kustomizations }, evaluator, options) : [];

  const jsonPatches = new JsonPatchAdvisor(index, patchMatches, search.nested);
  return {
    advisors: [jsonPatches, helmDefaultsAdvisor(), immutableTemplateAdvisor(index), commonAnnotationsAdvisor(index)],
    protect: (file, matches) => jsonPatches.protect(file, matches),
  };
}

function hasOperationOnAnnotations({ operations }: ListedPatch): boolean {
  return operations.some(({ path, from = [] }) => [...path, ...from].some(isAnnotationMapName));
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
