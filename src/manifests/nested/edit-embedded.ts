import { isMap, isScalar, type Scalar, type YAMLMap } from 'yaml';
import { reason } from '../../model/diagnostics/diagnostic.ts';
import { replaceBlockScalar } from '../edit/block-style.ts';
import type { YamlEditContext } from '../edit/edit-map.ts';
import { EditRefusedError } from '../edit/edit-refused.ts';
import { formatScalar, isBlockScalar, isLiteralBlock } from '../edit/scalars.ts';
import type { TextEdit } from '../edit/text-edits.ts';
import { endOfContent, lineBreakAt, startOfNextLine } from '../edit/text-positions.ts';
import type { YamlPath } from '../read/yaml-path.ts';
import { findNodeAtPath } from './find-node.ts';
import type { YamlNodeEdit } from './node-edit.ts';

/** Writes edited YAML back into the string that contains it. The string keeps its quotes or its block style if possible. */
export function replaceEmbeddedYaml(
  context: YamlEditContext,
  path: YamlPath,
  before: string,
  after: string,
): YamlNodeEdit {
  const { node, parent } = findNodeAtPath(context, path) ?? {};
  if (!isScalar(node)) throw new EditRefusedError(reason('yaml-edit-unsafe', { why: 'value not found' }));
  const { text } = context;
  const [start, end] = node.range;
  const isInFlowMap = isMap(parent) && ((parent as YAMLMap).flow ?? false);
  const textEdit = isBlockScalar(node)
    ? (replaceBlockLines(text, node, before, after) ?? replaceBlockScalar(text, node, after))
    : { start, end, text: formatScalar(after, node.type, isInFlowMap) };
  return {
    textEdits: [textEdit],
    updateExpectedValue(expected) {
      expected.editableAt(path.slice(0, -1))[path.at(-1) as string] = after;
    },
  };
}

/** Replaces the lines of a `|` or `>` block so that unchanged lines stay identical, including the spaces on blank lines. */
function replaceBlockLines(text: string, block: Scalar.Parsed, before: string, after: string): TextEdit | undefined {
  const start = startOfNextLine(text, block.range[0]);
  const fileLines = text.slice(start, endOfContent(text, block)).split(/\r?\n/);
  const linesOf = (value: string) => value.replace(/\n+$/, '').split('\n');
  const oldLines = linesOf(before);
  // A `>` block may join several lines of the file into one line of the value. Then it cannot be edited line by line.
  if (!isLiteralBlock(block) && !oldLines.every((line, index) => fileLines[index]?.endsWith(line))) return undefined;

  const firstNonBlank = oldLines.findIndex((line) => line.trim() !== '');
  const indent = fileLines[firstNonBlank]?.slice(0, -(oldLines[firstNonBlank] as string).length) ?? '';
  let afterLastBlank = 0;
  const newFileLines = linesOf(after).map((line) => {
    if (line !== '') return indent + line;
    afterLastBlank = oldLines.indexOf('', afterLastBlank) + 1;
    return fileLines[afterLastBlank - 1] ?? '';
  });
  const lineBreak = lineBreakAt(text, start);
  const end = start + fileLines.slice(0, oldLines.length).join(lineBreak).length;
  return { start, end, text: newFileLines.join(lineBreak) };
}
