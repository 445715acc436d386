/** JSON as Go holds it: an int64 is a bigint, and a float64 a number. Maps are in the order of their keys. */
export type GoValue = null | boolean | string | bigint | number | GoValue[] | Map<string, GoValue>;

export function toValue(json: unknown): GoValue {
  if (typeof json === 'bigint' || Number.isInteger(json)) {
    const integer = BigInt(json as bigint | number);
    return BigInt.asIntN(64, integer) === integer ? integer : Number(json);
  }
  if (Array.isArray(json)) return json.map(toValue);
  if (typeof json !== 'object' || json === null) return json as GoValue;
  const entries = Object.entries(json).sort(([left], [right]) => compareBytes(left, right));
  return new Map(entries.map(([key, inner]) => [key, toValue(inner)]));
}

export function compareBytes(left: string, right: string): number {
  return Buffer.compare(Buffer.from(left), Buffer.from(right));
}

export function kindOf(value: GoValue): string {
  if (value === null) return 'null';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a map';
  if (typeof value === 'bigint') return 'an integer';
  return typeof value === 'number' ? 'a float' : `a ${typeof value}`;
}

export function asText(value: GoValue): string {
  if (typeof value === 'string') return value;
  return typeof value === 'number' ? asFloat(value) : asJson(value);
}

/** Go's `%v` turns to an exponent sooner than its JSON does, and gives it two digits. */
function asFloat(value: number): string {
  const scientific = value.toExponential();
  const exponent = Number(scientific.split('e')[1]);
  return exponent < -4 || exponent >= 6 ? scientific.replace(/(?<=e[+-])\d$/, '0$&') : String(value);
}

function asJson(value: GoValue): string {
  if (Array.isArray(value)) return `[${value.map(asJson).join(',')}]`;
  if (value instanceof Map) return `{${[...value].map((entry) => entry.map(asJson).join(':')).join(',')}}`;
  if (typeof value !== 'string') return String(value);
  const escaped = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(/[<>&\u2028\u2029]/g, escaped);
}
