import { isScalar, type Scalar } from 'yaml';
import { isSafeAsUnquotedYaml } from '../../formats/yaml.ts';
import { doubleQuoted, escapeForTerminal } from '../../text/printable.ts';

/** A string, or YAML that is written as it is, such as `null`, `9090` or `*alias`. A list also has a spelling for JSON files. */
export type NewScalar = string | { yaml: string; json?: string };

/** A value to write: a scalar, or the entries of a map that is not empty. */
export type NewValue = NewScalar | NewMapEntry[];
export type NewMapEntry = [key: NewScalar, value: NewValue];

/** Writes a scalar on one line of YAML. It uses the preferred quoting if that is safe, and double quotes otherwise. */
export function formatScalar(text: NewScalar, preferredStyle: Scalar.Type | undefined, isInFlowMap: boolean): string {
  if (typeof text !== 'string') return (isInFlowMap && preferredStyle === 'QUOTE_DOUBLE' && text.json) || text.yaml;
  if (preferredStyle === 'PLAIN' && isSafeAsUnquotedYaml(text, isInFlowMap)) return text;
  if (preferredStyle === 'QUOTE_SINGLE' && escapeForTerminal(text) === text) return `'${text.replaceAll("'", "''")}'`;
  return doubleQuoted(text);
}

/** Whether the node is a `|` or `>` block. */
export function isBlockScalar(node: unknown): boolean {
  return isScalar(node) && (node.type === 'BLOCK_LITERAL' || node.type === 'BLOCK_FOLDED');
}

/** Whether the header of a block scalar has a `+`, as in `|+`. */
export function keepsTrailingBlankLines(block: string): boolean {
  return /^[|>]\d?\+/.test(block);
}
