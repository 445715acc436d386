import type { LeftOver } from '../manifests/left-over/left-over.ts';
import type { Remains } from '../plan/plan.ts';
import { countWithNoun } from '../text/wording.ts';
import type { Notice } from '../util/errors.ts';
import { groupBy } from '../util/group-by.ts';

const MOST_PLACES = 30;

const groups: Record<LeftOver['is'], { where: string; step: string }> = {
  map: { where: 'in other annotation maps', step: 'To reach them, use --nested.' },
  outside: {
    where: 'in annotation maps outside any object',
    step: 'To reach them, use --nested with no TYPE, -n, -l or --where.',
  },
  string: { where: 'in inline patches or Helm values that do not parse', step: 'Edit them by hand.' },
  reference: {
    where: 'in paths, selectors or other text',
    step: 'No flag reaches them. If the key or its value changes, edit them by hand.',
  },
  template: {
    where: 'in templates or other files that do not parse',
    step: 'Edit them by hand. To search what a chart renders, pipe helm template to -f - --local.',
  },
};

/** Names the lines, and never what they hold, which may be a Secret. */
export function describeLeftOvers(
  found: LeftOver[],
  patterns: string[],
  { nested, isVerbose }: { nested: boolean; isVerbose: boolean },
): Remains {
  const candidate = new Set(patterns).size === 1 ? patterns[0] : 'a key that was asked for';
  const remains = { warnings: [] as Notice[], problems: [] as Notice[] };
  for (const [kind, { where, step }] of Object.entries(groups)) {
    const ofKind = found.filter(({ is }) => is === kind);
    const files = [...groupBy(ofKind, ({ file }) => file)].map(([file, places]) => ({
      name: file === '-' ? 'standard input' : file,
      lines: [...new Set(places.map(({ line }) => line))].sort((a, b) => a - b),
    }));
    if (files.length === 0) continue;
    const count = files.reduce((sum, { lines }) => sum + lines.length, 0);
    remains[nested && (kind === 'template' || kind === 'string') ? 'problems' : 'warnings'].push({
      message: `not searched: ${candidate} is on ${countWithNoun(count, 'line')} ${where}`,
      hints: [...listed(files, isVerbose), step],
    });
  }
  return remains;
}

function listed(files: { name: string; lines: number[] }[], isVerbose: boolean): string[] {
  const places = files.flatMap(({ name, lines }) => lines.map((line) => `${name}:${line}`));
  if (isVerbose || places.length <= MOST_PLACES) return places;
  return [...places.slice(0, MOST_PLACES), `and ${places.length - MOST_PLACES} more; -v 1 lists all`];
}
