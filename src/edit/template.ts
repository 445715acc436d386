import type { PlaceholderValue } from '../model/decision.ts';
import { type Reason, reason } from '../model/diagnostics/diagnostic.ts';
import type { KubeObject } from '../model/object.ts';
import { holdsSecretData, isSecret, REDACTED, withSecretDataRedacted } from '../model/secrets.ts';
import { jsonTypeOf } from '../model/spec.ts';
import { filterReadsOnlyMetadata } from '../select/where/analyze-filter.ts';
import { readPath } from '../select/where/evaluate.ts';
import { MAX_FILTER_LENGTH, parseObjectPath } from '../select/where/parse.ts';
import { parseQuotedString } from '../select/where/parse-literal.ts';
import { TextScanner } from '../select/where/scanner.ts';
import type { FieldPath } from '../select/where/syntax.ts';
import { UsageError } from '../util/errors.ts';
import type { ComputedValue } from './edit.ts';

/** The value of `--set-from` or `--set-field`: plain text mixed with placeholders such as `{.metadata.name}`. */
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
    const value = readPlaceholder(part, object);
    if (typeof value !== 'string') return { problem: value };
    reads.push({ path: part.pathText, value });
    text += value;
  }
  return { value: text, inputs: { reads } };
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

function readPlaceholder({ pathText, path }: Placeholder, object: KubeObject): string | Reason {
  if (isSecret(object) && mayReadSecretData(path, object)) return reason('template-reads-secret', { path: pathText });
  // Any other object may wrap a Secret.
  const values = readPath(path, withSecretDataRedacted(object));
  if (values.includes(REDACTED) && !readPath(path, object).includes(REDACTED))
    return reason('template-reads-secret', { path: pathText });
  if (values.length !== 1) return reason('template-value-unusable', { path: pathText, valueCount: values.length });
  const [value] = values;
  if (typeof value === 'object') return reason('template-value-unusable', { path: pathText, type: jsonTypeOf(value) });
  return String(value);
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
