import type { KubeObject } from '../../model/object.ts';
import { groupBy } from '../../util/group-by.ts';
import type { BuildOutput, BuildResult } from '../build.ts';
import type { PrivateCopy } from '../private-copy.ts';
import { type Mark, SCALAR_SUFFIXES } from './markers.ts';
import { markedTexts } from './source-marks.ts';

/** The most builds that are spent on one build, to find the marks that break it. */
const MAX_SEARCH_BUILDS = 24;

export interface MarkedBuild {
  /** The marked copy of each object that the build printed without marks, in the same order. */
  objects: (KubeObject | undefined)[];
  unmarked: Mark[];
  failure?: string;
}

/** Builds with the marks in the sources. If they break a build, it is built with as many of its marks as it accepts. */
export async function buildWithMarks(
  copy: PrivateCopy,
  marksByOutput: Map<BuildOutput, Mark[]>,
): Promise<Map<BuildOutput, MarkedBuild>> {
  const builds = [...marksByOutput.keys()].map(({ build }) => build);
  const results = await copy.build(builds, markedTexts(new Set([...marksByOutput.values()].flat())));
  const marked = new Map<BuildOutput, MarkedBuild>();
  for (const [index, [output, marks]] of [...marksByOutput].entries()) {
    const objects = markedCopiesOf(output, results[index]);
    marked.set(output, objects ? { objects, unmarked: [] } : await buildWithAcceptedMarks(copy, output, marks));
  }
  return marked;
}

/** Adds the marks group by group, and halves each group that breaks the build. */
async function buildWithAcceptedMarks(copy: PrivateCopy, output: BuildOutput, marks: Mark[]): Promise<MarkedBuild> {
  const tryMarks = async (tried: Mark[]) =>
    markedCopiesOf(output, (await copy.build([output.build], markedTexts(tried)))[0]);
  let objects = (await tryMarks([])) ?? ((await copy.complete()) ? await tryMarks([]) : undefined);
  if (!objects) {
    const failure = 'in a copy of the repository, the build fails or prints different objects';
    return { objects: [], unmarked: marks, failure };
  }
  let accepted: Mark[] = [];
  const groups = [...groupBy(marks, riskOf)].sort(([a], [b]) => a - b).map(([, group]) => group);
  for (const [count, group] of groups.entries()) {
    if (count === MAX_SEARCH_BUILDS) break;
    const found = await tryMarks([...accepted, ...group]);
    if (found) [objects, accepted] = [found, [...accepted, ...group]];
    else if (group.length > 1) groups.push(group.slice(0, group.length >> 1), group.slice(group.length >> 1));
  }
  const isAccepted = new Set(accepted);
  return { objects, unmarked: marks.filter((mark) => !isAccepted.has(mark)) };
}

/** A map that has entries is rarely a problem, and matters most. Filling an empty one may switch on a part of a chart. */
function riskOf({ layer }: Mark): number {
  if (!layer) return 2;
  return Object.keys(layer.entries).length + layer.deletedKeys.length > 0 ? 0 : 1;
}

/**
 * Finds each object again in a marked build, or returns `undefined` if one is missing. A name may be random, or end in
 * the hash of marked content. Such objects are paired in the order of their kind.
 */
function markedCopiesOf(output: BuildOutput, marked: BuildResult | undefined): KubeObject[] | undefined {
  if (marked?.is !== 'built') return undefined;
  const nameOf = ({ apiVersion, kind, metadata }: KubeObject) =>
    [apiVersion, kind, metadata.namespace, metadata.name].join(' ').replace(SCALAR_SUFFIXES, '');
  const kindOf = ({ kind }: KubeObject) => kind;
  const candidates = marked.objects.map(({ object }) => object);
  const byName = groupBy(candidates, nameOf);
  const named = output.objects.map(({ object }) => byName.get(nameOf(object))?.shift());
  const taken = new Set(named);
  const byKind = groupBy(
    candidates.filter((object) => !taken.has(object)),
    kindOf,
  );
  const copies = output.objects.map(({ object }, index) => named[index] ?? byKind.get(kindOf(object))?.shift());
  return copies.every((copy) => copy !== undefined) ? copies : undefined;
}
