import { parseYaml, YamlError } from '../../formats/yaml.ts';
import { type ValuePath, valueAtPath } from '../../model/value-path.ts';

const END_MARKER = '\uE000';

/** Whether the white space at the end of a string is removed before it is parsed, as kustomize does with a `patch`. */
export function isTrimmedString(path: ValuePath): boolean {
  return path.at(-1) === 'patch';
}

/**
 * A `|` or `>` block is open if it ends the text and no line break follows it. To kustomize and Helm, its value then has
 * no final line break, and any line after it would give it one. This returns the path of such a block.
 */
export function findOpenBlock(text: string, isTrimmed: boolean): ValuePath | undefined {
  if ((!isTrimmed && text.endsWith('\n')) || !/[|>][+\d]*[ \t]*[#\r\n]/.test(text)) return undefined;
  // js-yaml always adds the line break. So it reads one after a marker at the end of the text only in such a block.
  return pathOfMarker(parseAsTextIfValid(text.trimEnd() + END_MARKER));
}

/** The value of a document as kustomize and Helm read it, without the line break that js-yaml adds to an open block. */
export function valueWithOpenBlock({ text, value }: { text: string; value: unknown }, isTrimmed: boolean): unknown {
  const path = findOpenBlock(text, isTrimmed);
  if (!path?.length) return value;
  const copy = structuredClone(value);
  const parent = valueAtPath(copy, path.slice(0, -1)) as object;
  Object.assign(parent, { [path.at(-1) as string]: String(valueAtPath(copy, path)).trimEnd() });
  return copy;
}

export function parseAsTextIfValid(text: string): unknown {
  try {
    return parseYaml(text, { asText: true });
  } catch (error) {
    if (error instanceof YamlError) return undefined;
    throw error;
  }
}

function pathOfMarker(value: unknown): ValuePath | undefined {
  if (typeof value === 'string') return value.endsWith(`${END_MARKER}\n`) ? [] : undefined;
  for (const [key, child] of Object.entries(value ?? {})) {
    const path = pathOfMarker(child);
    if (path) return [key, ...path];
  }
  return undefined;
}
