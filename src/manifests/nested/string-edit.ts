import { isMap, isScalar, type YAMLMap } from 'yaml';
import { RunError } from '../../util/errors.ts';
import { replaceBlockScalar } from '../edit/block-style.ts';
import type { EditContext } from '../edit/rewrite.ts';
import { formatScalar } from '../edit/scalars.ts';
import { contentEnd, isBlockScalar, lineBreakAt, nextLine, type Splice } from '../edit/text.ts';
import type { YamlPath } from '../read/paths.ts';
import type { Amendment } from './map-edit.ts';
import { isLiteralBlock, spotAt } from './nodes.ts';

/** Gives a string that holds YAML its edited text, in the style that it has. */
export function amendString(scene: EditContext, path: YamlPath, before: string, after: string): Amendment {
  const { node, parent } = spotAt(scene, path) ?? {};
  if (!isScalar(node)) throw new RunError('its YAML cannot be followed; edit it by hand');
  const { source } = scene;
  const [start, end] = node.range;
  const inFlow = isMap(parent) && ((parent as YAMLMap).flow ?? false);
  const splice = isBlockScalar(node)
    ? (lineByLine(source, nextLine(source, start), contentEnd(source, node), before, after, isLiteralBlock(node)) ??
      replaceBlockScalar(source, node, after))
    : { start, end, text: formatScalar(after, node.type, inFlow) };
  return {
    splices: [splice],
    revise(revision) {
      revision.open(path.slice(0, -1))[path.at(-1) as string] = after;
    },
  };
}

/** A line that has not changed stays as it is typed, down to the spaces on a blank one. */
function lineByLine(
  source: string,
  start: number,
  end: number,
  before: string,
  after: string,
  isLiteral: boolean,
): Splice | undefined {
  const typed = source.slice(start, end).split(/\r?\n/);
  const linesOf = (text: string) => text.replace(/\n+$/, '').split('\n');
  const [old, wanted] = [linesOf(before), linesOf(after)];
  const first = old.findIndex((line) => line.trim() !== '');
  // A `>` block can be treated so only while each of its lines is still one line.
  if (!isLiteral && !old.every((line, index) => typed[index]?.endsWith(line))) return undefined;
  const indent = typed[first]?.slice(0, -(old[first] as string).length) ?? '';
  let next = 0;
  const lines = wanted.map((line) => {
    if (line !== '') return indent + line;
    next = old.indexOf('', next) + 1;
    return typed[next - 1] ?? '';
  });
  const lineBreak = lineBreakAt(source, start);
  return { start, end: start + typed.slice(0, old.length).join(lineBreak).length, text: lines.join(lineBreak) };
}
