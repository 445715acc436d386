import type { PlaceholderValue } from '../model/decision.ts';
import { type Reason, reason } from '../model/diagnostics/diagnostic.ts';
import type { KubeObject } from '../model/object.ts';
import { holdsSecretData, isSecret, REDACTED, withSecretDataRedacted } from '../model/secrets.ts';
import { jsonTypeOf } from '../model/typed-value.ts';
import { filterReadsOnlyMetadata } from '../select/where/analyze-filter.ts';
import { readPath } from '../select/where/evaluate.ts';
import { MAX_FILTER_LENGTH, parseObjectPath } from '../select/where/parse.ts';
import { parseQuotedString } from '../select/where/parse-literal.ts';
import { TextScanner } from '../select/where/scanner.ts';
import type { FieldPath } from '../select/where/syntax.ts';
import { UsageError } from '../util/errors.ts';
import type { ComputedValue } from './edit.ts';

/** The value of `--set-from`, `--set-field` or an item edit: plain text mixed with placeholders such as `{.metadata.name}`. */
export type Template = (string | Placeholder)[];

interface Placeholder {
  pathText: string;
  path: FieldPath;
}

const BRACES_HINT = `Braces must contain a path, as in {.metadata.name}. To write a literal brace, use {"{"}.`;

/** Parses the rest of the scanner's text. As in kubectl's JSONPath, a quoted string in braces is plain text. */
export function parseTemplate(scanner: TextScanner): Template {
  const template: Template = [];
  while (scanner.rest !== '') template.push(scanner.take(/[^{]+/y)?.[0] ?? parseBraces(scanner));
  return template;
}

function parseBraces(scanner: TextScanner): string | Placeholder {
  const start = scanner.position;
  scanner.take(/\{/y);
  const content = parseQuotedString(scanner) ?? (scanner.token(/[@$]?(?=[.[])/y) && parsePlaceholder(scanner));
  if (content === undefined) scanner.fail('expected a path after this brace', BRACES_HINT, start);
  if (!scanner.token(/\}/y)) scanner.fail('expected } to close the brace', BRACES_HINT);
  return content;
}

function parsePlaceholder(scanner: TextScanner): Placeholder {
  const start = scanner.position;
  const path = parseObjectPath(scanner);
  if (scanner.position - start > MAX_FILTER_LENGTH) {
    scanner.fail(`this path is longer than the limit of ${MAX_FILTER_LENGTH} characters`, undefined, start);
  }
  return { pathText: scanner.text.slice(start, scanner.position), path };
}

/** Whether the template reads more of an object than its metadata. */
export function templateNeedsWholeObject(template: Template): boolean {
  return template.some(
    (part) => typeof part !== 'string' && !filterReadsOnlyMetadata({ type: 'exists', path: part.path }),
  );
}

export function renderTemplate(template: Template, object: KubeObject): ComputedValue {
  const reads: PlaceholderValue[] = [];
  let text = '';
  for (const part of template) {
    if (typeof part === 'string') {
      text += part;
      continue;
    }
    const values = readPlaceholderValues(part, object, false);
    if (!Array.isArray(values)) return { problem: values };
    reads.push(toPlaceholderValue(part, values));
    text += values.join('');
  }
  return { value: text, inputs: { reads } };
}

/**
 * The items that a template gives: one for each value of the path that finds several. A path with a wildcard, a filter or
 * a slice may find none, and then there is no item. Any other path must find its value.
 */
export function renderItems(
  template: Template,
  object: KubeObject,
): Omit<ComputedValue, 'value'> & { items?: string[] } {
  const reads: PlaceholderValue[] = [];
  let items = [''];
  for (const part of template) {
    if (typeof part === 'string') {
      items = items.map((item) => item + part);
      continue;
    }
    const values = readPlaceholderValues(part, object, mayFindSeveral(part.path));
    if (!Array.isArray(values)) return { problem: values };
    const why = whyValuesAreNotItems(values, items.length);
    if (why) return { problem: reason('item-unusable', { path: part.pathText, why }) };
    reads.push(toPlaceholderValue(part, values));
    items = items.flatMap((item) => values.map((value) => item + value));
  }
  return { items: items.map((item) => item.trim()), inputs: { reads } };
}

function mayFindSeveral(path: FieldPath): boolean {
  return path.some((step) => (step.type === 'items' ? /[:,]/.test(step.subscript) : step.type !== 'key'));
}

function whyValuesAreNotItems(values: string[], itemsSoFar: number) {
  if (values.some((value) => value.trim() === '')) return 'empty';
  if (values.some((value) => value.includes(','))) return 'comma';
  // Every pairing of two lists is rarely what the user wants.
  return values.length > 1 && itemsSoFar > 1 ? 'several lists' : undefined;
}

function toPlaceholderValue({ pathText }: Placeholder, values: string[]): PlaceholderValue {
  return { path: pathText, value: values.join(','), valueCount: values.length === 1 ? undefined : values.length };
}

/** What a path that a plan or a journal stored finds now. Returns nothing if no template could use that. */
export function readStoredPathAgain(stored: PlaceholderValue, object: KubeObject): PlaceholderValue | undefined {
  const [part = ''] = templateForStoredPath(stored);
  if (typeof part === 'string') return undefined;
  const values = readPlaceholderValues(part, object, true);
  return Array.isArray(values) ? toPlaceholderValue(part, values) : undefined;
}

const templatesByStoredPath = new Map<string, Template>();

/** Makes a template from a path that a plan or a journal stored, so that its value can be read again. */
export function templateForStoredPath({ path }: PlaceholderValue): Template {
  const template =
    templatesByStoredPath.get(path) ?? parseTemplate(new TextScanner(`{${path}}`, 'a path in the plan or journal'));
  if (template.length !== 1) {
    throw new UsageError('a template path in the plan or journal is not a single path', 'Make the plan again.');
  }
  templatesByStoredPath.set(path, template);
  return template;
}

function readPlaceholderValues(
  { pathText, path }: Placeholder,
  object: KubeObject,
  allowsAnyCount: boolean,
): string[] | Reason {
  if (isSecret(object) && mayReadSecretData(path, object)) return reason('template-reads-secret', { path: pathText });
  // Any other object may wrap a Secret.
  const values = readPath(path, withSecretDataRedacted(object));
  if (values.includes(REDACTED) && !readPath(path, object).includes(REDACTED))
    return reason('template-reads-secret', { path: pathText });
  if (values.length !== 1 && !allowsAnyCount)
    return reason('template-value-unusable', { path: pathText, valueCount: values.length });
  const unusable = values.find((value) => typeof value === 'object');
  if (unusable !== undefined) return reason('template-value-unusable', { path: pathText, type: jsonTypeOf(unusable) });
  return values.map(String);
}

/** Looks only at the path and never evaluates it, because even the result of a filter can reveal a Secret's data. */
function mayReadSecretData(path: FieldPath, secret: KubeObject): boolean {
  const firstNonKeyStep = path.findIndex(({ type }) => type !== 'key');
  const hasOnlyKeys = firstNonKeyStep < 0;
  const leadingKeys = (hasOnlyKeys ? path : path.slice(0, firstNonKeyStep)).map((step) =>
    'key' in step ? step.key : '',
  );
  const [first, second] = leadingKeys.flatMap((key) => key.split('.'));
  if (first === 'data' || first === 'stringData') return true;
  if (leadingKeys.some((key) => holdsSecretData(secret, key))) return true;
  if (hasOnlyKeys) return false;
  // A wildcard or a filter is safe only inside a part of the metadata other than the annotations.
  return first !== 'metadata' || second === undefined || second === 'annotations';
}
