import type { Change } from '../../model/change.ts';
import type { Obstacle } from '../../model/diagnostics/codes/source-edits.ts';
import type { Diagnostic } from '../../model/diagnostics/diagnostic.ts';
import { groupBy } from '../../util/group-by.ts';
import type { Build, BuildOutput, BuiltObject } from '../build.ts';
import { buildsAffectedBy, filesIncludedBy } from '../kustomizations.ts';
import { type EditedSources, editLayers } from '../placement/edit-sources.ts';
import { LayerIndex, layerId } from '../placement/layer-index.ts';
import { layerEditId, type Placement, placeChanges, type RuledOut } from '../placement/place-changes.ts';
import type { ObjectWithSources, WantedChange } from '../placement/wanted-change.ts';
import { displayPath } from '../repository.ts';
import type { Layer } from '../trace/layer.ts';
import type { Tracer } from '../trace/tracer.ts';
import { type NewPatches, PatchAdder } from './add-patches.ts';
import { type Cause, findCauses, type TrialOfEdits } from './find-causes.ts';
import { otherRootBuilds } from './other-builds.ts';
import { type BuildWithEdits, type Mismatch, TrialBuilds } from './trial-builds.ts';

/** How many times a trial may rule something out. It is enough to try every method, and few runs need more than two. */
const MAX_FAILED_TRIALS = 10;

/** What the rules want to change in one built object. */
export interface WantedEdit extends Pick<WantedChange, 'selectedKeys' | 'isNested'> {
  built: BuiltObject;
  changes: Change[];
}

export interface Refusal {
  wanted: WantedChange;
  obstacle: Obstacle;
}

/** `files` is empty if there is a refusal. */
export interface ProvenEdits {
  files: EditedSources;
  placements: Placement[];
  newPatches: NewPatches[];
  refusals: Refusal[];
  warnings: Diagnostic[];
}

/**
 * Finds edits of the source files with which every build prints the wanted changes, and no others.
 * `outputs` are what the named builds print now.
 */
export async function findProvenEdits(
  wantedEdits: WantedEdit[],
  outputs: BuildOutput[],
  tracer: Tracer,
): Promise<ProvenEdits> {
  const { copy } = tracer;
  const build: BuildWithEdits = (builds, files) =>
    copy.build(builds, new Map([...files].map(([path, { editedText }]) => [path, editedText])));
  const editsByObject = new Map(wantedEdits.map((edit) => [edit.built, edit]));
  const changesOf = (built: BuiltObject) => editsByObject.get(built)?.changes ?? [];
  const trials = new TrialBuilds(outputs, changesOf, build);
  const patchAdder = new PatchAdder(build);
  const ruledOut: RuledOut = { layerEdits: new Map(), files: new Map(), methods: new Map() };
  const traced = new Map<Build, ObjectWithSources[]>();
  const wantedChanges: WantedChange[] = [];

  async function trace(toTrace: BuildOutput[]): Promise<void> {
    const traces = await tracer.trace(toTrace, changesOf);
    for (const { build, objects } of toTrace) {
      const targets = objects.map((built) => {
        const target = {
          ...built,
          changes: changesOf(built),
          trace: traces.get(build)?.objects[built.index],
        } as ObjectWithSources;
        const { selectedKeys = [], isNested = false } = editsByObject.get(built) ?? {};
        for (const change of target.changes) wantedChanges.push({ target, change, selectedKeys, isNested });
        return target;
      });
      traced.set(build, targets);
    }
  }

  const changing = new Set(wantedEdits.map(({ built }) => built.build));
  await trace(outputs.filter(({ build }) => changing.has(build)));
  const named = outputs.map(({ build }) => build);
  const builds = new Set([...named, ...(await otherRootBuilds(named, copy.context.repositoryRoot))]);
  const refuse = (refusals: Refusal[]): ProvenEdits => ({
    files: new Map(),
    placements: [],
    newPatches: [],
    refusals,
    warnings: trials.warnings,
  });

  for (let failedTrials = 0; ; ) {
    const objects = [...traced.values()].flat();
    const index = new LayerIndex(objects);
    const placements = placeChanges(wantedChanges, index, ruledOut);
    const refusals = placements.flatMap(({ wanted, obstacle }) => (obstacle ? { wanted, obstacle } : []));
    if (refusals.length > 0) return refuse(refusals);

    const needed = mapsThatJsonPatchesNeed(objects, placements);
    const keepsMap = (layer: Layer) => needed.has(layerId(layer));
    const { files, failures } = editLayers(
      placements.flatMap(({ edits }) => edits),
      keepsMap,
    );
    for (const { layer, edit, reason } of failures) {
      const file = displayPath(layer.file.path);
      const obstacle: Obstacle =
        reason.code === 'sops-seal-broken' ? { is: 'encrypted', file } : { is: 'not editable', file, reason };
      ruledOut.layerEdits.set(layerEditId({ layer, edit }), obstacle);
    }
    if (failures.length > 0) continue;

    let { added, causes } = await patchAdder.add(placements, files);
    if (causes.length === 0) {
      // A build with no wanted change is the most likely to show a shared source, so those are tried first.
      const affected = new Set([...(await buildsAffectedBy(files.keys(), [...builds])), ...changing]);
      const ordered = [...affected].sort((a, b) => Number(traced.has(a)) - Number(traced.has(b)));
      const { mismatches, broken } = await trials.run(ordered, files);
      if (mismatches.length + broken.length === 0)
        return { files, placements, newPatches: added, refusals: [], warnings: trials.warnings };

      for (const build of broken) {
        builds.delete(build);
        for (const file of build.is === 'kustomization' ? await filesIncludedBy(build) : [])
          ruledOut.files.set(file, { is: 'used by broken build', file: displayPath(file), build: build.name });
      }
      // With the sources of these builds known, the next placement may avoid their mismatches by itself.
      const untraced = mismatches.map(({ before }) => before).filter(({ build }) => !traced.has(build));
      if (untraced.length > 0) await trace(untraced);
      if (untraced.length + broken.length > 0) continue;
      const tryEdits: TrialOfEdits = async (tried, edits) => {
        const edited = editLayers(edits, keepsMap);
        return edited.failures.length > 0 ? undefined : (await trials.run([tried], edited.files)).mismatches[0];
      };
      causes = (
        await Promise.all(mismatches.map((mismatch) => causesOf(mismatch, placements, files, index, tryEdits)))
      ).flat();
    }

    if (++failedTrials > MAX_FAILED_TRIALS)
      return refuse(causes.map(({ placement, obstacle }) => ({ wanted: placement.wanted, obstacle })));
    for (const { placement, edit, obstacle } of causes) {
      if (edit) ruledOut.layerEdits.set(layerEditId(edit), obstacle);
      else ruledOut.methods.set(placement.wanted.change, { method: placement.method, obstacle });
    }
  }
}

async function causesOf(
  mismatch: Mismatch,
  placements: Placement[],
  files: EditedSources,
  index: LayerIndex,
  tryEdits: TrialOfEdits,
): Promise<Cause[]> {
  const read = new Set<string>();
  for (const file of files.keys())
    if ((await buildsAffectedBy([file], [mismatch.before.build])).length > 0) read.add(file);
  return findCauses(mismatch, placements, read, index, tryEdits);
}

/** The `layerId` of each map that a JSON patch operation adds a key to. That operation fails if the map is absent. */
function mapsThatJsonPatchesNeed(objects: ObjectWithSources[], placements: Placement[]): Set<string> {
  const editsByLayer = groupBy(
    placements.flatMap(({ edits }) => edits),
    ({ layer }) => layer,
  );
  const staysAsOperation = (layer: Layer) =>
    layer.jsonPatchField && !editsByLayer.get(layer)?.every(({ edit }) => edit.action === 'remove');
  const maps = objects.flatMap(({ trace }) => [...trace.layersByField.values()]);
  return new Set(
    maps
      .filter((layers) => layers.some(staysAsOperation))
      .flat()
      .map(layerId),
  );
}
