import { matchesWildcards } from '../text/wildcards.ts';
import { quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';
import type { KeySyntaxError } from './diagnostics/codes/rules.ts';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

const KEY_NAME = /^[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?$/;
const DNS_LABEL = /^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/;
const KEY_NAME_FORMAT = "at most 63 letters, digits, '-', '_' or '.', with a letter or digit at each end";

export const INVALID_LABEL_VALUE = `the value is not valid for a label, which can have ${KEY_NAME_FORMAT}`;

type KeyType = 'annotation' | 'label';

/** A pattern is a key in which each `*` stands for any run of characters. */
export function hasWildcard(pattern: string): boolean {
  return pattern.includes('*');
}

/** Whether the pattern's only `*` is at its end. */
export function isPrefixPattern(pattern: string): boolean {
  return /^[^*]*\*$/.test(pattern);
}

/** A wildcard never matches kubectl's last-applied annotation, so that `kubectl*` cannot edit it by accident. */
export function patternMatchesKey(pattern: string, key: string): boolean {
  return hasWildcard(pattern) ? key !== LAST_APPLIED && matchesWildcards(pattern, key) : key === pattern;
}

/** Whether some key could match both patterns. */
export function patternsOverlap(a: string, b: string): boolean {
  if (!hasWildcard(a) || !hasWildcard(b)) return patternMatchesKey(a, b) || patternMatchesKey(b, a);
  // The wildcards of one pattern can take in the middle of the other, so only the starts and the ends must agree.
  const startOf = (pattern: string) => pattern.slice(0, pattern.indexOf('*'));
  const endOf = (pattern: string) => pattern.slice(pattern.lastIndexOf('*') + 1);
  return (a.startsWith(startOf(b)) || b.startsWith(startOf(a))) && (a.endsWith(endOf(b)) || b.endsWith(endOf(a)));
}

/** Whether a pattern has no letter or digit, as `*` has. An unset shell variable turns `$PREFIX*` into that. */
export function isPatternWithoutName(pattern: string): boolean {
  return /^\*[*./_-]*$/.test(pattern);
}

/** Checks a key as the API server does. */
export function findKeySyntaxError(key: string, keyType: KeyType): KeySyntaxError | undefined {
  const slash = key.indexOf('/');
  const name = key.slice(slash + 1);
  if (key.includes('\\')) return 'backslash';
  if (name.includes('/')) return 'several slashes';
  if (name.length > 63 || !KEY_NAME.test(name)) return 'invalid name';
  if (slash < 0) return undefined;

  // The server allows capital letters in the prefix of an annotation, but not in the prefix of a label.
  const prefix = keyType === 'label' ? key.slice(0, slash) : key.slice(0, slash).replace(/[A-Z]/g, 'a');
  const isDnsName = prefix.length <= 253 && prefix.split('.').every((part) => DNS_LABEL.test(part));
  return isDnsName ? undefined : 'invalid prefix';
}

export function describeInvalidKey(key: string, keyType: KeyType, syntaxError: KeySyntaxError): string {
  const explanations: Record<KeySyntaxError, string> = {
    backslash: 'type it with no backslashes, because nothing in a key needs escaping',
    'several slashes': "it has more than one '/'",
    'invalid name': `its name must be ${KEY_NAME_FORMAT}`,
    'invalid prefix': `the part before '/' must be a ${keyType === 'label' ? 'lower-case ' : ''}DNS name, such as example.com`,
  };
  return `${quoted(key)} is not a valid ${keyType} key: ${explanations[syntaxError]}`;
}

/** The text for a usage error, if the key is invalid. */
export function describeKeyProblem(key: string, keyType: KeyType): string | undefined {
  const syntaxError = findKeySyntaxError(key, keyType);
  return syntaxError && describeInvalidKey(key, keyType, syntaxError);
}

export function isValidLabelValue(value: string): boolean {
  return value === '' || (value.length <= 63 && KEY_NAME.test(value));
}

/** The text for a usage error, if a label cannot have this value. */
export function describeLabelValueProblem(value: string): string | undefined {
  return isValidLabelValue(value) ? undefined : INVALID_LABEL_VALUE;
}

export function isNamespaceName(name: string): boolean {
  return name.length <= 63 && DNS_LABEL.test(name);
}

export function checkNamespace(name: string): string {
  if (isNamespaceName(name)) return name;
  const hint = "Type one name of lower-case letters, digits and '-'";
  throw new UsageError(`${quoted(name)} is not a valid namespace name`, {
    commandLine: `${hint}, or use -A for all namespaces.`,
    rulesFile: `${hint}.`,
  });
}

/** An object's name becomes part of a URL, so it must not be empty, `.` or `..`, or contain `/` or `%`. */
export function isObjectName(name: string): boolean {
  return !/^\.{0,2}$|[/%]/.test(name);
}

/** Returns the key, or throws a usage error. `inputName` is the flag or the column that the key came from. */
export function checkKey(key: string, inputName: string, keyType: KeyType = 'annotation'): string {
  if (key === '') {
    throw new UsageError(`${inputName}: the key is empty`, {
      commandLine: 'Give a key. Is a shell variable unset?',
      rulesFile: 'Give a key.',
    });
  }
  if (hasWildcard(key)) throw new UsageError(`${inputName} takes one exact key, not the pattern ${quoted(key)}`);
  const problem = describeKeyProblem(key, keyType);
  if (problem) throw new UsageError(`${inputName}: ${problem}`);
  return key;
}

/** Like `checkKey`, but also accepts `*` anywhere in the key. */
export function checkKeyPattern(pattern: string, inputName: string): string {
  if (!hasWildcard(pattern)) return checkKey(pattern, inputName);
  if (isPatternWithoutName(pattern)) {
    throw new UsageError(
      `${inputName}: ${quoted(pattern)} is too wide, because the prefix before '*' is empty and no name follows`,
      "Type a part of the key, as in 'example.com/*' or '*.logs'.",
    );
  }
  if (!/^[A-Za-z0-9*][\w.*-]*(\/[\w.*-]*)?$/.test(pattern) || !/[A-Za-z0-9*]$/.test(pattern)) {
    throw new UsageError(
      `${inputName}: no key can match ${quoted(pattern)}`,
      "Type a key with '*' for any run of characters, and no other wildcards or escapes, as in 'example.com/*'.",
    );
  }
  return pattern;
}

/** Like `checkKey`, but also accepts a prefix followed by `*`. */
export function checkKeyOrPrefix(pattern: string, inputName: string): string {
  if (!hasWildcard(pattern) || isPrefixPattern(pattern)) return checkKeyPattern(pattern, inputName);
  throw new UsageError(
    `${inputName} takes a key or a prefix, not the pattern ${quoted(pattern)}`,
    "Type '*' only at the end, as in 'old.io/*=new.io/*'.",
  );
}
