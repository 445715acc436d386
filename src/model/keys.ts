import { quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

const NAME = /^[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?$/;
const DNS_LABEL = /^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/;
const NAME_RULE = "at most 63 letters, digits, '-', '_' or '.', with a letter or digit at each end";

/** A pattern is a key, or a prefix of keys followed by `*`. */
export function isPrefixPattern(pattern: string): boolean {
  return pattern.endsWith('*');
}

export function patternMatchesKey(pattern: string, key: string): boolean {
  return isPrefixPattern(pattern) ? key !== LAST_APPLIED && key.startsWith(pattern.slice(0, -1)) : key === pattern;
}

/** Why the API server would reject this key, if it would. Only an annotation's prefix may have capitals. */
export function keyProblem(key: string, of: 'annotation' | 'label'): string | undefined {
  const slash = key.indexOf('/');
  const name = key.slice(slash + 1);
  const invalid = (why: string) => `${quoted(key)} is not a valid ${of} key: ${why}`;
  if (key.includes('\\')) return invalid('keys are typed plainly, with no backslashes');
  if (name.includes('/')) return invalid("it has more than one '/'");
  if (name.length > 63 || !NAME.test(name)) return invalid(`its name must be ${NAME_RULE}`);
  if (slash < 0) return undefined;

  const prefix = of === 'label' ? key.slice(0, slash) : key.slice(0, slash).replace(/[A-Z]/g, 'a');
  if (prefix.length <= 253 && prefix.split('.').every((label) => DNS_LABEL.test(label))) return undefined;
  return invalid(`the part before '/' must be a ${of === 'label' ? 'lower-case ' : ''}DNS name, such as example.com`);
}

export function labelValueProblem(value: string): string | undefined {
  if (value === '' || (value.length <= 63 && NAME.test(value))) return undefined;
  return `the value is not valid for a label, which takes ${NAME_RULE}`;
}

export function isNamespaceName(name: string): boolean {
  return name.length <= 63 && DNS_LABEL.test(name);
}

export function checkNamespace(name: string): string {
  if (isNamespaceName(name)) return name;
  throw new UsageError(
    `${quoted(name)} is not a namespace's name`,
    "Type one name of lower-case letters, digits and '-', or use -A.",
  );
}

/** A name becomes one segment of a URL path, where these would mean something else. */
export function isObjectName(name: string): boolean {
  return !/^\.{0,2}$|[/%]/.test(name);
}

export function checkKey(key: string, subject: string, of: 'annotation' | 'label' = 'annotation'): string {
  if (key === '') throw new UsageError(`${subject}: the key is empty`, 'Type a key. Is a shell variable unset?');
  if (isPrefixPattern(key)) throw new UsageError(`${subject} takes one exact key, not the prefix ${quoted(key)}`);
  const problem = keyProblem(key, of);
  if (problem) throw new UsageError(`${subject}: ${problem}`);
  return key;
}

export function checkPattern(pattern: string, subject: string): string {
  if (!isPrefixPattern(pattern)) return checkKey(pattern, subject);
  if (pattern === '*') {
    throw new UsageError(`${subject}: the prefix before '*' is empty`, "Type a prefix, as in 'example.com/*'.");
  }
  if (!/^[A-Za-z0-9][\w.-]*(\/[\w.-]*)?\*$/.test(pattern)) {
    throw new UsageError(
      `${subject}: no key can begin with ${quoted(pattern.slice(0, -1))}`,
      "Type the start of a key plainly, then one '*', as in 'example.com/*'.",
    );
  }
  return pattern;
}
