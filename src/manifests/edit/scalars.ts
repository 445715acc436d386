import { isScalar, type Scalar } from 'yaml';
import { isSafeAsUnquotedYaml } from '../../formats/yaml.ts';
import { doubleQuoted, escapeForTerminal } from '../../text/printable.ts';

/** The YAML value `null`, with which a patch or a Helm values file deletes a key. */
export const YAML_NULL = Symbol('null');
export type NewScalar = string | typeof YAML_NULL;

/** Writes a string on one line of YAML. It uses the preferred quoting if that is safe, and double quotes otherwise. */
export function formatScalar(text: NewScalar, preferredStyle: Scalar.Type | undefined, isInFlowMap: boolean): string {
  if (text === YAML_NULL) return 'null';
  if (preferredStyle === 'PLAIN' && isSafeAsUnquotedYaml(text, isInFlowMap)) return text;
  if (preferredStyle === 'QUOTE_SINGLE' && escapeForTerminal(text) === text) return `'${text.replaceAll("'", "''")}'`;
  return doubleQuoted(text);
}

/** Whether the node is a `|` or `>` block. */
export function isBlockScalar(node: unknown): boolean {
  return isScalar(node) && (node.type === 'BLOCK_LITERAL' || node.type === 'BLOCK_FOLDED');
}

/** Whether the node is a `|` block, in which each line of the value is one line of the file. */
export function isLiteralBlock(node: unknown): boolean {
  return isScalar(node) && node.type === 'BLOCK_LITERAL';
}

/** Whether the header of a block scalar has a `+`, as in `|+`. */
export function keepsTrailingBlankLines(block: string): boolean {
  return /^[|>]\d?\+/.test(block);
}

/** Whether a `|` block can hold the text exactly, without an indentation indicator such as `|2`. */
export function canWriteAsBlockScalar(text: string, allowsTrailingBlankLines: boolean): boolean {
  const withoutBreaksAndTabs = text.replace(/[\n\t]/g, '');
  return (
    /^\n*\S/.test(text) &&
    (allowsTrailingBlankLines || !text.endsWith('\n\n')) &&
    escapeForTerminal(withoutBreaksAndTabs) === withoutBreaksAndTabs
  );
}
