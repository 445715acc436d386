import { stringify } from 'lossless-json';
import { parseJsonExactly } from '../formats/exact-json.ts';
import type { JsonType } from './diagnostics/codes/rules.ts';
import { isRecord } from './object.ts';

/**
 * A number, a boolean, a list or a map below `spec`, as JSON with sorted keys. Only `toKeyValue` makes one. It returns
 * the same object for equal values, so that `===` compares typed values as it compares strings.
 */
export interface TypedValue {
  readonly json: string;
}

/** The value of an annotation, a label or a field. `null` means that the key is absent. */
export type KeyValue = string | TypedValue | null;

const typedValuesByJson = new Map<string, TypedValue>();

/** Takes a value as it is in an object. */
export function toKeyValue(value: unknown): KeyValue {
  if (value === undefined || value === null || typeof value === 'string') return value ?? null;
  const json = stringify(withSortedKeys(value)) as string;
  const typed = typedValuesByJson.get(json) ?? { json };
  typedValuesByJson.set(json, typed);
  return typed;
}

/** The reverse of `toKeyValue`. Each call makes a new copy. */
export function fromKeyValue(value: KeyValue): unknown {
  return isTyped(value) ? parseJsonExactly(value.json) : value;
}

export function isTyped(value: KeyValue): value is TypedValue {
  return typeof value === 'object' && value !== null;
}

/** A string as it is, and any other value as JSON. */
export function textOfValue(value: KeyValue): string | null {
  return isTyped(value) ? value.json : value;
}

export function typeOfValue(value: KeyValue): JsonType {
  return jsonTypeOf(fromKeyValue(value));
}

export function jsonTypeOf(value: unknown): JsonType {
  if (value === null) return 'null';
  if (typeof value === 'object') return Array.isArray(value) ? 'list' : 'map';
  if (typeof value === 'string') return 'string';
  return typeof value === 'boolean' ? 'boolean' : 'number';
}

/** A merge patch cannot write a `null` inside a list or a map. */
export function hasNullInside(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return Object.values(value).some((inner) => inner === null || hasNullInside(inner));
}

/**
 * Whether the server's defaults can explain that it stores `stored` when it is sent `sent`. It fills in absent fields,
 * and in a built-in kind it leaves out most fields that are empty, zero or false.
 */
export function differsOnlyByDefaults(sent: unknown, stored: unknown): boolean {
  if (sent === null || toKeyValue(sent) === toKeyValue(stored)) return true;
  if (stored === null) return typeof sent === 'object' ? Object.keys(sent).length === 0 : !sent;
  if (Array.isArray(sent) && Array.isArray(stored)) {
    return sent.length === stored.length && sent.every((item, index) => differsOnlyByDefaults(item, stored[index]));
  }
  if (!isRecord(sent) || !isRecord(stored)) return false;
  return Object.entries(sent).every(([name, value]) => differsOnlyByDefaults(value, stored[name] ?? null));
}

function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!isRecord(value)) return value;
  const names = Object.keys(value).sort();
  return Object.fromEntries(names.map((name) => [name, withSortedKeys(value[name])]));
}
