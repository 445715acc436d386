/**
 * A JSON value with the types that Go gives it: a bigint for an int64, and a number for a float64. Maps are sorted by
 * key.
 */
export type GoValue = null | boolean | string | bigint | number | GoValue[] | Map<string, GoValue>;

export function toGoValue(json: unknown): GoValue {
  if (typeof json === 'bigint' || Number.isInteger(json)) {
    const integer = BigInt(json as bigint | number);
    return BigInt.asIntN(64, integer) === integer ? integer : Number(json);
  }
  if (Array.isArray(json)) return json.map(toGoValue);
  if (typeof json !== 'object' || json === null) return json as GoValue;
  const entries = Object.entries(json).sort(([left], [right]) => compareBytes(left, right));
  return new Map(entries.map(([key, inner]) => [key, toGoValue(inner)]));
}

export function compareBytes(left: string, right: string): number {
  return Buffer.compare(Buffer.from(left), Buffer.from(right));
}

export function describeGoType(value: GoValue): string {
  if (value === null) return 'null';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a map';
  if (typeof value === 'bigint') return 'an integer';
  return typeof value === 'number' ? 'a float' : `a ${typeof value}`;
}

/** Prints a value as kubectl's JSONPath does: a string without quotes, and a list or a map as JSON. */
export function formatGoValue(value: GoValue): string {
  if (typeof value === 'string') return value;
  return typeof value === 'number' ? formatFloat(value) : formatJson(value);
}

/**
 * Prints a float as Go's `%v` does: with an exponent of at least two digits if the number is very large or very small.
 */
function formatFloat(value: number): string {
  const scientific = value.toExponential();
  const exponent = Number(scientific.split('e')[1]);
  return exponent < -4 || exponent >= 6 ? scientific.replace(/(?<=e[+-])\d$/, '0$&') : String(value);
}

function formatJson(value: GoValue): string {
  if (Array.isArray(value)) return `[${value.map(formatJson).join(',')}]`;
  if (value instanceof Map) return `{${[...value].map((entry) => entry.map(formatJson).join(':')).join(',')}}`;
  if (typeof value !== 'string') return String(value);
  const escaped = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(/[<>&\u2028\u2029]/g, escaped);
}
