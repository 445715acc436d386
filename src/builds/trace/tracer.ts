import type { RelatedFile } from '../../manifests/read/related-files.ts';
import { fieldKeyId, fieldKeyPath } from '../../model/change.ts';
import type { FieldKey } from '../../model/field.ts';
import { getFieldByPath, type KubeObject } from '../../model/object.ts';
import type { Build, BuildOutput, BuiltObject } from '../build.ts';
import type { PrivateCopy } from '../private-copy.ts';
import type { BuildTrace } from './layer.ts';
import { buildWithMarks, type MarkedBuild } from './marked-builds.ts';
import { type Mark, SCALAR_SUFFIXES } from './markers.ts';
import { TracedObject } from './read-markers.ts';
import { lineOfRemoteBase } from './remote-bases.ts';
import { sourceFilesOf } from './source-files.ts';
import { SourceMarks } from './source-marks.ts';

/** The keys of an object that are worth more work: a field below `spec`, or a value that no map explains. */
export type WantedKeys = (object: BuiltObject) => FieldKey[];

interface Tracing extends BuildTrace {
  output: BuildOutput;
  sources: SourceMarks[];
  objects: TracedObject[];
  specKeyCount: number;
  /** The scalars that a build has looked for already. */
  searchedTexts: Set<string>;
}

/** Finds the sources of built objects. It marks the sources in the private copy, and builds them again. */
export class Tracer {
  readonly copy: PrivateCopy;
  readonly #sourcesByPath = new Map<string, SourceMarks>();
  readonly #known = new Map<Build, Tracing>();
  readonly #marksById = new Map<string, Mark>();
  /** Later calls trace these too, so that they show which other builds the same field feeds. */
  readonly #specKeys = new Set<string>();

  constructor(copy: PrivateCopy) {
    this.copy = copy;
  }

  /** Takes what the builds printed in the repository. The builds of one call run in parallel. A build is traced only once. */
  async trace(outputs: BuildOutput[], wantedKeys: WantedKeys = () => []): Promise<Map<Build, BuildTrace>> {
    const keys = outputs.flatMap(({ objects }) => objects.flatMap(wantedKeys));
    for (const { field, key } of keys) if (field === 'spec') this.#specKeys.add(key);

    const isKnown = ({ build }: BuildOutput) => this.#known.get(build)?.specKeyCount === this.#specKeys.size;
    await this.#traceMaps(
      outputs.filter((output) => !isKnown(output)),
      false,
    );
    const tracingsOf = (some: BuildOutput[]) => some.map(({ build }) => this.#known.get(build) as Tracing);
    await this.#traceScalars(tracingsOf(outputs), wantedKeys);

    // A command may read files that it does not name, as a script does.
    const wider: BuildOutput[] = [];
    for (const tracing of tracingsOf(outputs)) {
      const { output, sources } = tracing;
      if (output.build.is !== 'command' || !hasGaps(tracing, wantedKeys)) continue;
      if ((await this.#sourcesOf(output.build, true)).some((source) => !sources.includes(source))) wider.push(output);
    }
    await this.#traceMaps(wider, true);
    await this.#traceScalars(tracingsOf(wider), wantedKeys);
    return new Map(tracingsOf(outputs).map((tracing) => [tracing.output.build, tracing]));
  }

  async #traceMaps(outputs: BuildOutput[], hadGaps: boolean): Promise<void> {
    const sourcesByOutput = new Map<BuildOutput, SourceMarks[]>();
    for (const output of outputs) sourcesByOutput.set(output, await this.#sourcesOf(output.build, hadGaps));
    const marksOf = (source: SourceMarks) => [
      ...source.ofMaps(),
      ...[...this.#specKeys].flatMap((key) => source.ofSpecField(key)),
    ];
    const marked = await this.#build([...sourcesByOutput].map(([output, all]) => [output, all.flatMap(marksOf)]));
    for (const [output, { objects, unmarked, failure }] of marked) {
      const { build } = output;
      const context = {
        marksById: this.#marksById,
        helpersOf: (template: RelatedFile) => this.#helpersOf(template),
        lineOfRemoteBase: () => (build.is === 'kustomization' ? lineOfRemoteBase(build) : undefined),
      };
      this.#known.set(build, {
        output,
        sources: sourcesByOutput.get(output) ?? [],
        objects: output.objects.map(({ object }, index) => new TracedObject(object, objects[index], context)),
        unmarkedCount: unmarked.filter(({ layer }) => layer).length,
        failure,
        specKeyCount: this.#specKeys.size,
        searchedTexts: new Set(),
      });
    }
  }

  async #traceScalars(tracings: Tracing[], wantedKeys: WantedKeys): Promise<void> {
    const searches = tracings.map((tracing) => {
      const keys = tracing.failure ? [] : unexplainedKeys(tracing, wantedKeys);
      const texts = [...new Set(keys.map(({ text }) => text))].filter((text) => !tracing.searchedTexts.has(text));
      for (const text of texts) tracing.searchedTexts.add(text);
      const marks = tracing.sources.flatMap((source) => texts.flatMap((text) => source.ofScalars(text)));
      return { tracing, keys, marks };
    });
    const marked = await this.#build(
      searches.filter(({ marks }) => marks.length > 0).map(({ tracing, marks }) => [tracing.output, marks]),
    );
    for (const { tracing, keys } of searches) {
      for (const { index, fieldKey, text } of keys) {
        const value = textOfKey(marked.get(tracing.output)?.objects[index], fieldKey);
        const [id = ''] = value?.match(SCALAR_SUFFIXES) ?? [];
        const layer = value === text + id ? this.#marksById.get(id)?.layer : undefined;
        if (layer) tracing.objects[index]?.scalars.set(fieldKeyId(fieldKey), layer);
      }
    }
  }

  #build(marksByOutput: [BuildOutput, Mark[]][]): Promise<Map<BuildOutput, MarkedBuild>> {
    for (const [, marks] of marksByOutput) for (const mark of marks) this.#marksById.set(mark.id, mark);
    return buildWithMarks(this.copy, new Map(marksByOutput));
  }

  async #sourcesOf(build: Build, hadGaps: boolean): Promise<SourceMarks[]> {
    const sources: SourceMarks[] = [];
    for (const [path, role] of await sourceFilesOf(build, this.copy.context.repositoryRoot, hadGaps)) {
      const source = this.#sourcesByPath.get(path) ?? (await SourceMarks.read(path, role));
      this.#sourcesByPath.set(path, source);
      sources.push(source);
    }
    return sources;
  }

  #helpersOf(template: RelatedFile): RelatedFile[] {
    const folder = this.#sourcesByPath.get(template.path)?.templatesFolder;
    return [...this.#sourcesByPath.values()].flatMap(({ file, templatesFolder }) =>
      templatesFolder === folder && file.path.endsWith('.tpl') ? file : [],
    );
  }
}

function unexplainedKeys({ output, objects }: Tracing, wantedKeys: WantedKeys) {
  return output.objects.flatMap((built, index) =>
    wantedKeys(built).flatMap((fieldKey) => {
      const text = textOfKey(built.object, fieldKey);
      return text && !objects[index]?.explains(fieldKey) ? { index, fieldKey, text } : [];
    }),
  );
}

function hasGaps(tracing: Tracing, wantedKeys: WantedKeys): boolean {
  if (tracing.failure) return false;
  return tracing.objects.some(({ isTraced }) => !isTraced) || unexplainedKeys(tracing, wantedKeys).length > 0;
}

function textOfKey(object: KubeObject | undefined, fieldKey: FieldKey): string | undefined {
  const value = object && getFieldByPath(object, fieldKeyPath(object.kind, fieldKey));
  return value === undefined || typeof value === 'object' ? undefined : String(value);
}
