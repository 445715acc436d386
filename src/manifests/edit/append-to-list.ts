import { isDeepStrictEqual } from 'node:util';
import { isMap, isSeq, type ParsedNode } from 'yaml';
import { formatYaml, parseYaml, YamlError } from '../../formats/yaml.ts';
import { isRecord } from '../../model/object.ts';
import { parseDocuments } from '../read/documents.ts';
import { insertLinesAfter, positionOfDash } from './block-style.ts';
import { type Collection, editFlowItems, flowLayoutOf } from './flow-style.ts';
import { keyOfEntry, type YamlMapEntry } from './syntax-nodes.ts';
import { parseSyntaxTree } from './syntax-tree.ts';
import { applyTextEdits, deleteText, shiftTextEdits, type TextEdit } from './text-edits.ts';
import { columnInLine, endOfContent, positionAfterColon, startOfContent } from './text-positions.ts';

/**
 * Adds items to the list under a top-level key of a file, and adds that key if it is absent. The rest of the text stays.
 * Returns nothing if the result would not mean exactly that.
 */
export function appendToList(fileText: string, key: string, items: unknown[]): string | undefined {
  const source = parseDocuments(fileText, '').find(({ value }) => value !== null);
  if (!source || !isRecord(source.value)) return undefined;
  const { text, offset, value } = source;
  const root = parseSyntaxTree(source, { path: [], start: 0, end: text.length, prefix: '', suffix: '' }).document
    .contents;
  const oldItems = value[key] ?? [];
  if (!isMap(root) || !Array.isArray(oldItems)) return undefined;

  const edits = textEdits(text, root, key, items);
  try {
    const isAsMeant = isDeepStrictEqual(parseYaml(applyTextEdits(text, edits)), {
      ...value,
      [key]: [...oldItems, ...items],
    });
    return isAsMeant ? applyTextEdits(fileText, shiftTextEdits(edits, offset)) : undefined;
  } catch (error) {
    if (error instanceof YamlError) return undefined;
    throw error;
  }
}

function textEdits(text: string, root: Collection, key: string, items: unknown[]): TextEdit[] {
  const entries = root.items as YamlMapEntry[];
  const entry = entries.findLast((each) => keyOfEntry(each) === key);
  const list = isSeq(entry?.value) && entry.value.items.length > 0 ? (entry.value as Collection) : undefined;
  const asJson = items.map((item) => JSON.stringify(item));
  if (list?.flow) return appendInFlow(text, list, asJson);
  if (root.flow) {
    if (!entry) return appendInFlow(text, root, [`"${key}": [${asJson.join(', ')}]`]);
    return [
      { start: positionAfterColon(text, entry), end: endOfContent(text, entry), text: ` [${asJson.join(', ')}]` },
    ];
  }

  const column = columnInLine(text, startOfContent(text, entries[0] as YamlMapEntry));
  // The dashes of a new list are indented like those of the first list in the file.
  const model = list ?? entries.map(({ value }) => value).find((node) => isSeq(node) && !node.flow);
  const firstItem = (model as Collection | undefined)?.items[0] as ParsedNode | undefined;
  const indent = ' '.repeat(firstItem ? columnInLine(text, positionOfDash(text, firstItem)) : column);
  const lines = formatYaml(items)
    .trimEnd()
    .split('\n')
    .map((line) => line && indent + line);
  if (!entry) return [insertLinesAfter(text, endOfContent(text, root), [`${' '.repeat(column)}${key}:`, ...lines])];
  const end = endOfContent(text, entry);
  return [...(list ? [] : [deleteText(positionAfterColon(text, entry), end)]), insertLinesAfter(text, end, lines)];
}

function appendInFlow(text: string, collection: Collection, items: string[]): TextEdit[] {
  const layout = flowLayoutOf(text, collection, 'QUOTE_DOUBLE');
  return editFlowItems(text, collection, layout, new Set(), new Map([[collection.items.at(-1), items]]));
}
