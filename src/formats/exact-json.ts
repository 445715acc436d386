import { isInteger, parse } from 'lossless-json';

/** Like `JSON.parse`, but an integer that is too large for a JavaScript number becomes a bigint. */
export function parseJsonExactly(text: string): unknown {
  // A number needs sixteen digits to exceed 2^53, and the built-in parser is much faster.
  if (!/(?:^|[:,[])\s*-?\d{16}/.test(text)) return JSON.parse(text);
  return parse(text, null, (digits) =>
    isInteger(digits) && !Number.isSafeInteger(Number(digits)) ? BigInt(digits) : Number(digits),
  );
}
