import type { Obstacle } from '../model/diagnostics/codes/source-edits.ts';
import { countWithNoun } from '../text/wording.ts';
import { groupBy } from '../util/group-by.ts';

const MAX_LISTED = 5;

/** The new patches in one kustomization. */
export interface AddedPatches {
  file: string;
  count: number;
  /** For each patched change: why its source was not edited, and the file and line of that source if they are known. */
  causes: { obstacle: Obstacle; source?: string }[];
}

/** These are notes and no warnings, because the builds are proven to be right. */
export function describeAddedPatches(all: AddedPatches[], listsEverything: boolean): string[] {
  const listed = listsEverything ? all : all.slice(0, MAX_LISTED);
  const others = all.slice(listed.length);
  const patches = (count: number) => countWithNoun(count, 'patch', 'patches');
  const lines = listed.map(({ file, count, causes }) => {
    const examples = [...groupBy(causes, ({ obstacle }) => describeCause({ obstacle })).values()];
    const reasons = examples.flatMap((same) => same.slice(0, 1).map(describeCause));
    return `Note: the edit adds ${patches(count)} to ${file}, because ${reasons.join(', and because ')}.`;
  });
  if (others.length === 0) return lines;
  const count = others.reduce((sum, added) => sum + added.count, 0);
  return [
    ...lines,
    `It also adds ${patches(count)} to ${countWithNoun(others.length, 'other kustomization')}. To list them, add -v 1.`,
  ];
}

function describeCause({ obstacle, source }: AddedPatches['causes'][number]): string {
  const place = source ? `a source such as ${source}` : 'a source';
  switch (obstacle.is) {
    case 'shared':
      return `${place} also feeds objects or pod templates that need another value`;
    case 'not found':
      return 'a source is remote, or was not found in the repository';
    case 'not editable':
      return `${place} cannot be edited safely`;
    case 'used by broken build':
      return `${obstacle.build} uses the same source, and does not build`;
    default:
      return `the edit of ${place} did not pass a trial build`;
  }
}
