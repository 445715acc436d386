import type { Obstacle } from '../../model/diagnostics/codes/source-edits.ts';
import type { KubeObject } from '../../model/object.ts';
import { groupBy } from '../../util/group-by.ts';
import type { Build, KustomizeBuild } from '../build.ts';
import { addToKustomization, type EditedSources } from '../placement/edit-sources.ts';
import { objectAsPatched, patchEntries, probeEntry } from '../placement/new-patches.ts';
import type { Placement } from '../placement/place-changes.ts';
import { transformerNamesFor } from '../placement/transformer-names.ts';
import { type PatchList, patchListOf } from '../placement/wanted-change.ts';
import { displayPath } from '../repository.ts';
import type { Cause } from './find-causes.ts';
import type { BuildWithEdits } from './trial-builds.ts';

/** The number of new patches in a kustomization, and the placements that they are for. */
export interface NewPatches {
  /** The real path. */
  file: string;
  count: number;
  placements: Placement[];
}

/** Adds new patches to kustomizations. It first builds each of those once with a probe, to learn what to name in them. */
export class PatchAdder {
  readonly #build: BuildWithEdits;
  readonly #probed = new Map<Build, KubeObject[]>();

  constructor(build: BuildWithEdits) {
    this.#build = build;
  }

  /** Adds the patches of the placements to `files`, and returns those that it cannot add as `causes`. */
  async add(placements: Placement[], files: EditedSources): Promise<{ added: NewPatches[]; causes: Cause[] }> {
    const byBuild = groupBy(
      placements.filter(({ method }) => patchListOf(method)),
      ({ wanted }) => wanted.target.build as KustomizeBuild,
    );
    await this.#probe([...byBuild.keys()].filter((build) => !this.#probed.has(build)));

    const added: NewPatches[] = [];
    const causes: Cause[] = [];
    for (const [build, inBuild] of byBuild) {
      const { file } = build.kustomization;
      let count = 0;
      for (const [list, group] of groupBy(inBuild, ({ method }) => patchListOf(method) as PatchList)) {
        const objects = (this.#probed.get(build) ?? []).map((object) => objectAsPatched(object, list));
        const takeName = list === 'transformers' ? await transformerNamesFor(build) : String;
        const entries = [...groupBy(group, ({ wanted }) => wanted.target)].flatMap(([{ index, object }, ofObject]) => {
          return patchEntries(list, objects[index] ?? object, objects.toSpliced(index, 1), ofObject, takeName);
        });
        count += entries.length;
        if (addToKustomization(files, file, list, entries)) continue;
        const obstacle: Obstacle = { is: 'not editable', file: displayPath(file.path) };
        causes.push(...group.map((placement) => ({ placement, obstacle })));
      }
      added.push({ file: file.path, count, placements: inBuild });
    }
    return { added, causes };
  }

  /** If a probe fails, the patches name the objects as they are built, and the trial shows whether that works. */
  async #probe(builds: KustomizeBuild[]): Promise<void> {
    const files: EditedSources = new Map();
    for (const { kustomization } of builds) {
      for (const list of ['patches', 'transformers'] as const)
        addToKustomization(files, kustomization.file, list, [probeEntry(list)]);
    }
    for (const result of await this.#build(builds, files))
      this.#probed.set(result.build, result.is === 'built' ? result.objects.map(({ object }) => object) : []);
  }
}
