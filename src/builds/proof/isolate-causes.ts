import { groupBy } from '../../util/group-by.ts';
import { layerId } from '../placement/layer-index.ts';
import type { LayerEdit } from '../placement/place-changes.ts';

/** Each trial is a build. After this many, the search ends as soon as it has found a cause. */
const MAX_TRIALS = 40;

/** Builds with only these edits, and returns the problems that are still there. */
export type TryEdits<Problem> = (edits: LayerEdit[]) => Promise<Problem[]>;

/**
 * Finds the edits that cause each problem, by trying them in halves. A checksum tells nothing of what went into it, so
 * only a trial can show that. If a problem needs edits from both halves, all of those edits are its cause.
 */
export async function isolateCauses<Problem>(
  edits: LayerEdit[],
  problems: Problem[],
  tryEdits: TryEdits<Problem>,
): Promise<Map<Problem, LayerEdit[]>> {
  const causes = new Map<Problem, LayerEdit[]>();
  let trials = 0;

  async function search(groups: LayerEdit[][], shown: Problem[]): Promise<void> {
    const middle = Math.ceil(groups.length / 2);
    const unexplained = new Set(shown);
    for (const half of groups.length > 1 ? [groups.slice(0, middle), groups.slice(middle)] : []) {
      if (trials++ >= MAX_TRIALS && causes.size > 0) return;
      const inHalf = (await tryEdits(half.flat())).filter((problem) => shown.includes(problem));
      for (const problem of inHalf) unexplained.delete(problem);
      if (inHalf.length > 0) await search(half, inHalf);
    }
    for (const problem of unexplained) causes.set(problem, [...(causes.get(problem) ?? []), ...groups.flat()]);
  }

  // A rename is two edits, which must stay together.
  const entryOf = ({ layer, edit }: LayerEdit) =>
    `${layerId(layer)} ${edit.action === 'rename' ? edit.source : edit.key}`;
  await search([...groupBy(edits, entryOf).values()], problems);
  return causes;
}
