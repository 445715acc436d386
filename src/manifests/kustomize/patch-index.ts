import { groupBy } from '../../util/group-by.ts';
import { identityOf } from '../nested/map-position.ts';
import type { ListedFile } from '../read/files.ts';
import { realPathOf } from '../read/related-files.ts';
import { type Kustomization, transformOrders } from './kustomization-graph.ts';
import { type ListedPatch, readListedPatches } from './listed-patches.ts';
import type { ObjectIdentity } from './patch-target.ts';

/** A patch, at its place in the build of one overlay. */
export interface PatchInBuild {
  patch: ListedPatch;
  /** The kustomizations that have set their names, namespaces, labels and annotations before the patch runs. */
  earlier: Kustomization[];
}

/** The kustomizations around the files of a run, and their patches. */
export interface PatchIndex {
  kustomizations: Kustomization[];
  patches: ListedPatch[];
  /** For each overlay that includes the file, the patches that may run on what the file says, in order. */
  buildsOf: (file: string) => PatchInBuild[][];
  /** A JSON patch in a file of its own has its targets in the kustomizations that list it. */
  targetsOf: (file: string) => ObjectIdentity[];
}

export async function readPatchIndex(kustomizations: Kustomization[], files: ListedFile[]): Promise<PatchIndex> {
  const patchesOf = new Map<Kustomization, ListedPatch[]>();
  for (const kustomization of kustomizations) patchesOf.set(kustomization, await readListedPatches(kustomization));
  const listings = [...patchesOf].flatMap(([kustomization, patches]) => {
    const listed = new Set([
      kustomization.file.path,
      ...kustomization.resourceFiles,
      ...patches.map(({ file }) => file),
    ]);
    return [...listed].map((file) => ({ file, kustomization }));
  });
  const listingsByFile = groupBy(listings, ({ file }) => file);
  const realPaths = new Map(files.map(({ path, realPath }) => [path, realPath]));
  const realPathOfListed = (file: string) => realPaths.get(file) ?? realPathOf(file);
  const patches = [...patchesOf.values()].flat();
  const jsonPatchFiles = groupBy(
    patches.filter(({ operations }) => operations[0]?.nestedPath.length === 1),
    ({ file }) => file,
  );
  const buildsByKustomization = new Map<Kustomization, PatchInBuild[][]>();

  function buildsFrom(first: Kustomization): PatchInBuild[][] {
    const builds = buildsByKustomization.get(first) ?? transformOrders(first).map(patchesInOrder);
    buildsByKustomization.set(first, builds);
    return builds;
  }

  function patchesInOrder(order: Kustomization[]): PatchInBuild[] {
    return order.flatMap((kustomization, index) =>
      (patchesOf.get(kustomization) ?? []).map((patch) => ({
        patch,
        earlier: order.slice(0, patch.runsLast ? index + 1 : index),
      })),
    );
  }

  return {
    kustomizations,
    patches,
    buildsOf: (file) =>
      (listingsByFile.get(realPathOfListed(file)) ?? []).flatMap(({ kustomization }) => buildsFrom(kustomization)),
    targetsOf: (file) =>
      (jsonPatchFiles.get(realPathOfListed(file)) ?? []).map(({ target }) => identityOf(undefined, target)),
  };
}
