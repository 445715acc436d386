import { escapeJsonForTerminal } from '../text/printable.ts';

/** Returns `undefined` for invalid JSON. The error of `JSON.parse` quotes the text, which may be a credential or a Secret. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** One line of JSON Lines output. Unprintable characters are escaped, so that it is safe to show in a terminal. */
export function formatJsonLine(value: object): string {
  return `${escapeJsonForTerminal(JSON.stringify(value))}\n`;
}

/** A map, a list or `null` as JSON, and any other value as plain text. */
export function valueAsText(value: unknown): string {
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}
