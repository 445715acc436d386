import { escapeUnprintable } from '../text/printable.ts';

/** For text that may hold a credential or a Secret, which the parser's own error would quote. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function jsonLine(value: object): string {
  return `${escapeUnprintable(JSON.stringify(value))}\n`;
}
