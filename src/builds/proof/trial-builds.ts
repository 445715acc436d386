import { availableParallelism } from 'node:os';
import { describeValuePath } from '../../model/annotation-maps/path.ts';
import { type Change, fieldKeyPath, objectAfterChanges } from '../../model/change.ts';
import { type Diagnostic, type Reason, warning } from '../../model/diagnostics/diagnostic.ts';
import { toObjectRef } from '../../model/object.ts';
import type { Build, BuildOutput, BuildResult, BuiltObject } from '../build.ts';
import type { EditedSources } from '../placement/edit-sources.ts';
import { compareObjects, type Difference, valueId } from './compare-objects.ts';

/** Runs builds in the private copy, with these files edited. */
export type BuildWithEdits = (builds: Build[], files: EditedSources) => Promise<BuildResult[]>;

/** A build that does not print what it should with the edited files. */
export interface Mismatch {
  before: BuildOutput;
  differences: Difference[];
  failure?: Reason;
}

export interface TrialResult {
  mismatches: Mismatch[];
  /** The builds that fail without the edits too. */
  broken: Build[];
}

/** Compares what builds print with the edited files to what they printed before, with the wanted changes. */
export class TrialBuilds {
  /** One for each value that was left out of a comparison. */
  readonly warnings: Diagnostic[] = [];
  readonly #build: BuildWithEdits;
  readonly #changesOf: (built: BuiltObject) => Change[];
  readonly #before: Map<Build, BuildResult>;
  /** For each build that was run twice on unchanged sources: the `valueId` of each value that differed. */
  readonly #unstable = new Map<Build, Set<string>>();
  #batchSize = availableParallelism();

  constructor(named: BuildOutput[], changesOf: (built: BuiltObject) => Change[], build: BuildWithEdits) {
    this.#before = new Map(named.map((output) => [output.build, output]));
    this.#changesOf = changesOf;
    this.#build = build;
  }

  /**
   * Tries the builds in order, and stops at the first batch with a problem. One overlay is enough to show that a base is
   * shared, and the others then need no trial. The batches grow, so that many different problems take few rounds.
   */
  async run(builds: Build[], files: EditedSources): Promise<TrialResult> {
    for (const remaining = [...builds]; remaining.length > 0; ) {
      const batch = remaining.splice(0, this.#batchSize);
      this.#batchSize *= 2;
      const result = await this.#runBatch(batch, files);
      if (result.mismatches.length + result.broken.length > 0) return result;
    }
    return { mismatches: [], broken: [] };
  }

  async #runBatch(builds: Build[], files: EditedSources): Promise<TrialResult> {
    for (const result of await this.#build(
      builds.filter((build) => !this.#before.has(build)),
      new Map(),
    ))
      this.#before.set(result.build, result);
    const broken = builds.filter((build) => this.#before.get(build)?.is === 'failed');
    if (broken.length > 0) return { mismatches: [], broken };

    const mismatches = (await this.#build(builds, files)).map((trial): Mismatch => {
      const before = this.#before.get(trial.build) as BuildOutput;
      if (trial.is === 'failed') return { before, differences: [], failure: trial.reason };
      const expected = before.objects.map((built) => objectAfterChanges(built.object, this.#changesOf(built)));
      return { before, differences: compareObjects(expected, objectsOf(trial)) };
    });
    await this.#findUnstableValues(
      mismatches.filter((mismatch) => this.#mayBeUnstable(mismatch)).map(({ before }) => before),
    );
    for (const mismatch of mismatches) {
      const unstable = this.#unstable.get(mismatch.before.build);
      mismatch.differences = mismatch.differences.filter(({ index, path }) => !unstable?.has(valueId(index, path)));
    }
    return { mismatches: mismatches.filter(({ differences, failure }) => failure || differences.length > 0), broken };
  }

  #mayBeUnstable({ before, differences }: Mismatch): boolean {
    if (this.#unstable.has(before.build) || differences.length === 0) return false;
    const changed = this.#changedValues(before);
    return differences.some(({ index, path }) => !changed.has(valueId(index, path)));
  }

  async #findUnstableValues(outputs: BuildOutput[]): Promise<void> {
    const results = await this.#build(
      outputs.map(({ build }) => build),
      new Map(),
    );
    for (const [position, before] of outputs.entries()) {
      const again = results[position] as BuildResult;
      const changed = this.#changedValues(before);
      // A whole object is never left out, and neither is a value that holds a changed key.
      const holdsChange = (id: string) =>
        [...changed].some((key) => [`${id}.`, `${id}[`].some((start) => `${key}.`.startsWith(start)));
      const unstable = (again.is === 'built' ? compareObjects(objectsOf(before), objectsOf(again)) : []).filter(
        ({ index, path }) => path.length > 0 && !holdsChange(valueId(index, path)),
      );
      this.#unstable.set(before.build, new Set(unstable.map(({ index, path }) => valueId(index, path))));
      for (const { object, path } of unstable) {
        const ref = { ...toObjectRef(object), build: before.build.name };
        this.warnings.push(warning('build-not-repeatable', { path: describeValuePath(path) }, { objects: [ref] }));
      }
    }
  }

  #changedValues({ objects }: BuildOutput): Set<string> {
    return new Set(
      objects.flatMap((built) =>
        this.#changesOf(built).map((change) => valueId(built.index, fieldKeyPath(built.object.kind, change))),
      ),
    );
  }
}

function objectsOf({ objects }: BuildOutput) {
  return objects.map(({ object }) => object);
}
