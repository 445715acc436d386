/**
 * Unsafe characters that JSON does not escape: DEL, C1 controls, line separators, and marks that reorder or hide text.
 */
const UNSAFE_IN_JSON = /[\u007f-\u009f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/g;

/** Makes JSON text, or double-quoted YAML, safe for a terminal without changing what it means. */
export function escapeJsonForTerminal(json: string): string {
  return json.replace(UNSAFE_IN_JSON, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Escapes text from a user or a cluster, so that it stays on one line and cannot send commands to a terminal. */
export function escapeForTerminal(text: string): string {
  return escapeJsonForTerminal(text).replace(/\p{Cc}/gu, (char) => JSON.stringify(char).slice(1, -1));
}

/** A string in double quotes, valid as JSON and as YAML. */
export function doubleQuoted(text: string): string {
  return escapeJsonForTerminal(JSON.stringify(text));
}

/** Escapes control characters as `escapeForTerminal` does, but keeps tabs and line breaks. */
export function escapeLinesForTerminal(text: string): string {
  return text.replace(/[^\t\r\n]+|\r(?!\n)/g, escapeForTerminal);
}
