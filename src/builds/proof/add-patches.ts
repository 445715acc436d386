import type { Obstacle } from '../../model/diagnostics/codes/source-edits.ts';
import type { KubeObject } from '../../model/object.ts';
import { groupBy } from '../../util/group-by.ts';
import type { Build, KustomizeBuild } from '../build.ts';
import { addToKustomization, type EditedSources } from '../placement/edit-sources.ts';
import { LIST_OF_METHOD, objectAsPatched, patchEntries, probeEntry } from '../placement/new-patches.ts';
import { isPatchMethod, type Placement } from '../placement/place-changes.ts';
import type { PatchMethod } from '../placement/wanted-change.ts';
import { displayPath } from '../repository.ts';
import type { Cause } from './find-causes.ts';
import type { BuildWithEdits } from './trial-builds.ts';

/** Adds new patches to kustomizations. It first builds each of those once with a probe, to learn what to name in them. */
export class PatchAdder {
  readonly #build: BuildWithEdits;
  readonly #probed = new Map<Build, KubeObject[]>();

  constructor(build: BuildWithEdits) {
    this.#build = build;
  }

  /** Adds the patches of the placements to `files`, and returns those that it cannot add. */
  async add(placements: Placement[], files: EditedSources): Promise<Cause[]> {
    const byBuild = groupBy(
      placements.filter(({ method }) => isPatchMethod(method)),
      ({ wanted }) => wanted.target.build as KustomizeBuild,
    );
    await this.#probe([...byBuild.keys()].filter((build) => !this.#probed.has(build)));

    const causes: Cause[] = [];
    for (const [build, inBuild] of byBuild) {
      const { file } = build.kustomization;
      for (const [method, group] of groupBy(inBuild, (placement) => placement.method as PatchMethod)) {
        const objects = (this.#probed.get(build) ?? []).map((object) => objectAsPatched(object, method));
        const entries = [...groupBy(group, ({ wanted }) => wanted.target)].flatMap(([{ index, object }, ofObject]) => {
          const changes = ofObject.map(({ wanted }) => wanted);
          return patchEntries(method, objects[index] ?? object, objects.toSpliced(index, 1), changes);
        });
        if (addToKustomization(files, file, LIST_OF_METHOD[method], entries)) continue;
        const obstacle: Obstacle = { is: 'not editable', file: displayPath(file.path) };
        causes.push(...group.map((placement) => ({ placement, obstacle })));
      }
    }
    return causes;
  }

  /** If a probe fails, the patches name the objects as they are built, and the trial shows whether that works. */
  async #probe(builds: KustomizeBuild[]): Promise<void> {
    const files: EditedSources = new Map();
    for (const { kustomization } of builds) {
      for (const method of ['patch', 'transformer'] as const)
        addToKustomization(files, kustomization.file, LIST_OF_METHOD[method], [probeEntry(method)]);
    }
    for (const result of await this.#build(builds, files))
      this.#probed.set(result.build, result.is === 'built' ? result.objects.map(({ object }) => object) : []);
  }
}
