import { includedKustomizations, type Kustomization } from '../manifests/kustomize/kustomization-graph.ts';
import type { PatchIndex } from '../manifests/kustomize/patch-index.ts';
import { manifestsIn } from '../manifests/read/manifest.ts';
import { readRelatedFile, realPathOf } from '../manifests/read/related-files.ts';
import { immutableFieldAt } from '../model/annotation-maps/immutable.ts';
import { type Reason, reason } from '../model/diagnostics/diagnostic.ts';
import { hasPodTemplate, podTemplatePath } from '../model/field.ts';
import type { ObjectRef } from '../model/object.ts';
import type { Advisor } from '../plan/advisor.ts';
import { isCommonAnnotations, positionOfChangedMap } from '../sources/manifests/changed-maps.ts';
import type { ManifestTarget } from '../sources/manifests/manifest-target.ts';
import { warningsForPlanned } from './planned-matches.ts';

/** What kustomize would give the annotations to. An object that cannot be read may be a workload. */
interface Workloads {
  mayHavePods: boolean;
  /** The name of one Job. */
  job?: string;
}

/** Warns when an edit changes `commonAnnotations`, which kustomize also writes to every pod template. */
export function commonAnnotationsAdvisor({ kustomizations }: PatchIndex): Advisor<ManifestTarget> {
  const edited: ObjectRef[] = [];
  const workloadsByFile = new Map<string, Workloads>();

  async function workloadsOf(kustomization: Kustomization | undefined): Promise<Workloads> {
    if (!kustomization) return { mayHavePods: true };
    const included = [...withUsersOfComponent(kustomization)].flatMap((one) => [...includedKustomizations(one)]);
    const found: Workloads[] = [];
    for (const file of included.flatMap(({ resourceFiles }) => resourceFiles)) {
      const workloads = workloadsByFile.get(file) ?? (await workloadsInFile(file));
      workloadsByFile.set(file, workloads);
      found.push(workloads);
    }
    const isUnknown = found.length === 0 || included.some(({ hasUnknownObjects }) => hasUnknownObjects);
    return { mayHavePods: isUnknown || found.some((one) => one.mayHavePods), job: found.find((one) => one.job)?.job };
  }

  return {
    checkObject({ ref, writeTarget }, evaluation) {
      if (!ref.path?.endsWith('.commonAnnotations')) return undefined;
      const change = evaluation?.result === 'planned' && evaluation.changes[0];
      if (change && isCommonAnnotations(writeTarget, positionOfChangedMap(writeTarget, change))) edited.push(ref);
      return undefined;
    },
    async checkPlan(matches) {
      const byFile = new Map(kustomizations.map((kustomization) => [kustomization.file.path, kustomization]));
      const notes: { ref: ObjectRef; cause: Reason }[] = [];
      for (const ref of edited) {
        const { mayHavePods, job } = await workloadsOf(byFile.get(realPathOf(ref.file ?? '-')));
        if (mayHavePods) notes.push({ ref, cause: reason('common-annotations-reach-pods', { job }) });
      }
      return warningsForPlanned(notes, matches);
    },
  };
}

/** A component transforms the resources of the kustomizations that use it. */
function withUsersOfComponent(kustomization: Kustomization): Set<Kustomization> {
  const all = new Set([kustomization]);
  for (const one of all) for (const parent of one.parents) if (parent.components.includes(one)) all.add(parent);
  return all;
}

async function workloadsInFile(path: string): Promise<Workloads> {
  const { documents } = await readRelatedFile(path);
  if (documents.length === 0) return { mayHavePods: true };
  const objects = documents.flatMap((document) => manifestsIn(document)).map(({ object }) => object);
  const job = objects.find(({ apiVersion, kind }) => immutableFieldAt(apiVersion, kind, podTemplatePath(kind)));
  return { mayHavePods: objects.some(hasPodTemplate), job: job && (job.metadata.name ?? job.metadata.generateName) };
}
