import type { Leftover } from '../manifests/leftovers/leftover-finder.ts';
import { type Diagnostic, diagnostic, reason } from '../model/diagnostics/diagnostic.ts';
import { groupBy } from '../util/group-by.ts';

/** In the order in which they are reported. */
const codes = {
  'annotation-map': 'left-in-nested-map',
  'map-outside-object': 'left-outside-object',
  'embedded-yaml': 'left-in-embedded-yaml',
  condition: 'left-in-condition',
  reference: 'left-in-reference',
  template: 'left-in-template',
  'other-text': 'left-in-text-file',
} as const satisfies Record<Leftover['foundIn'], string>;

/** One diagnostic for each line that has a leftover. `keyPatterns` are all the keys and prefixes that rules select by. */
export function leftoverDiagnostics(leftovers: Leftover[], keyPatterns: string[]): Diagnostic[] {
  const isOnlyKey = new Set(keyPatterns).size === 1;
  return Object.entries(codes).flatMap(([kind, code]) => {
    // --nested promises to search every annotation map, and text that does not parse may hide one.
    const mayHideMap = kind === 'template' || kind === 'embedded-yaml';
    return firstOnEachLine(leftovers.filter(({ foundIn }) => foundIn === kind)).map(
      ({ file, line, keyPattern, nested }) =>
        diagnostic(nested && mayHideMap ? 'error' : 'warning', reason(code, { key: keyPattern, isOnlyKey }), {
          locations: [{ file, line }],
        }),
    );
  });
}

/** The files keep their order, and the lines of each file are sorted. On one line, the key of a nested rule is first. */
function firstOnEachLine(leftovers: Leftover[]): Leftover[] {
  return [...groupBy(leftovers, ({ file }) => file).values()].flatMap((inFile) =>
    inFile
      .toSorted((a, b) => a.line - b.line || Number(b.nested) - Number(a.nested))
      .filter(({ line }, index, sorted) => line !== sorted[index - 1]?.line),
  );
}
