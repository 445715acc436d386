import { diffArrays } from 'diff';
import type { FileReplacement } from '../../manifests/edit/replace-file.ts';
import { REDACTED } from '../../model/secrets.ts';
import { escapeForTerminal } from '../../text/printable.ts';
import type { StyleText } from '../terminal.ts';

/** `holdsSecretData` is true if an edited value is a copy of a Secret's data. */
export type ShownFileEdit = FileReplacement & { holdsSecretData: boolean };

interface Hunk {
  oldLine: number;
  newLine: number;
  removed: string[];
  added: string[];
}

/** A line with one of these may hold more entries than the edited one: it is in braces, or is YAML in a quoted string. */
const SEVERAL_ENTRIES = /\{(?!\})|\[(?!\])|,\s*\S|\\n/;
const WORD = /[^\s,{}[\]"':\\]+|\\?./gs;
const KEY_AT_END = /[\w./-]+\\?["']?: *\\?["']?$/;

/** A unified diff with no context lines, since any line of a source file may hold a password. */
export function formatFileDiff(file: ShownFileEdit, paint: StyleText): string {
  const name = escapeForTerminal(file.path);
  const lines = hunksOf(file).flatMap((hunk) => {
    const range = (line: number, { length }: string[]) => `${length > 0 ? line : line - 1},${length}`;
    const { removed, added } = file.holdsSecretData
      ? { removed: hunk.removed.map(() => REDACTED), added: hunk.added.map(() => REDACTED) }
      : onlyEditedEntries(hunk);
    return [
      `@@ -${range(hunk.oldLine, hunk.removed)} +${range(hunk.newLine, hunk.added)} @@`,
      ...removed.map((line) => paint('red', `-${escapeForTerminal(line)}`)),
      ...added.map((line) => paint('green', `+${escapeForTerminal(line)}`)),
    ];
  });
  return `${[paint('bold', `--- ${name}`), paint('bold', `+++ ${name}`), ...lines].join('\n')}\n`;
}

function hunksOf({ originalText, editedText }: FileReplacement): Hunk[] {
  const hunks: Hunk[] = [];
  let [oldLine, newLine] = [1, 1];
  let hunk: Hunk | undefined;
  for (const { value, added, removed } of diffArrays(originalText.split(/\r?\n/), editedText.split(/\r?\n/))) {
    if (added || removed) {
      if (!hunk) hunks.push({ oldLine, newLine, removed: [], added: [] });
      hunk = hunks.at(-1) as Hunk;
      hunk[added ? 'added' : 'removed'] = value;
    } else hunk = undefined;
    if (!added) oldLine += value.length;
    if (!removed) newLine += value.length;
  }
  return hunks;
}

/** Replaces the words that stay the same with `…`, if the lines may hold other entries too. */
function onlyEditedEntries({ removed, added }: Hunk): Pick<Hunk, 'removed' | 'added'> {
  const gainsComma =
    removed.some((line) => added.includes(`${line},`)) || added.some((line) => removed.includes(`${line},`));
  const mayHoldOthers = gainsComma || [...removed, ...added].some((line) => SEVERAL_ENTRIES.test(line));
  if (removed.length === 0 || added.length === 0 || !mayHoldOthers) return { removed, added };
  const wordsOf = (lines: string[]): string[] => lines.join('\n').match(WORD) ?? [];
  const parts = diffArrays(wordsOf(removed), wordsOf(added));
  const sideWithout = (other: 'added' | 'removed') =>
    parts
      .filter((part) => !part[other])
      .map((part) => {
        const text = part.value.join('');
        if (part.added || part.removed || !/\w/.test(text)) return text;
        return `…${(part !== parts.at(-1) && KEY_AT_END.exec(text.slice(-300))?.[0]) || ''}`;
      })
      .join('')
      .split('\n');
  return { removed: sideWithout('added'), added: sideWithout('removed') };
}
