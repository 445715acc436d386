import type { TemplateValue } from '../model/decision.ts';
import type { KubeObject } from '../model/object.ts';
import { holdsSecretData, isSecret } from '../model/secrets.ts';
import { describeJsonType } from '../model/spec.ts';
import { readPath } from '../select/where/evaluate.ts';
import { readsOnlyMetadata } from '../select/where/inspect.ts';
import { MAX_FILTER_LENGTH, parseObjectPath } from '../select/where/parse.ts';
import { parseString } from '../select/where/parse-literal.ts';
import { Scanner } from '../select/where/scanner.ts';
import type { FieldPath } from '../select/where/syntax.ts';
import { UsageError } from '../util/errors.ts';
import type { Computed } from './edit.ts';

/** Text, and the paths whose values go between. */
export type Template = (string | Part)[];

interface Part {
  typed: string;
  path: FieldPath;
}

const BRACES = `A part is a path, as in {.metadata.name}. Write a brace that is text as {"{"}.`;

/** Parses the rest of the scanner's text. As in kubectl's templates, a quoted string in braces is text. */
export function parseTemplate(scanner: Scanner): Template {
  const template: Template = [];
  while (scanner.rest !== '') template.push(scanner.take(/[^{]+/y)?.[0] ?? parseBraces(scanner));
  return template;
}

function parseBraces(scanner: Scanner): string | Part {
  const start = scanner.position;
  scanner.take(/\{/y);
  const piece = parseString(scanner) ?? (scanner.token(/[@$]?(?=[.[])/y) && parsePart(scanner));
  if (piece === undefined) scanner.fail('this brace begins no path', BRACES, start);
  if (!scanner.token(/\}/y)) scanner.fail('expected } to end the part', BRACES);
  return piece;
}

function parsePart(scanner: Scanner): Part {
  const start = scanner.position;
  const path = parseObjectPath(scanner);
  if (scanner.position - start > MAX_FILTER_LENGTH) {
    scanner.fail(`this path is longer than the limit of ${MAX_FILTER_LENGTH} characters`, undefined, start);
  }
  return { typed: scanner.text.slice(start, scanner.position), path };
}

export function needsWholeObject(template: Template): boolean {
  return template.some((part) => typeof part !== 'string' && !readsOnlyMetadata({ type: 'exists', path: part.path }));
}

export function renderTemplate(template: Template, object: KubeObject): Computed {
  const reads: TemplateValue[] = [];
  let text = '';
  for (const part of template) {
    const value = typeof part === 'string' ? part : valueOfPart(part, object);
    if (typeof value !== 'string') return value;
    if (typeof part !== 'string') reads.push({ path: part.typed, value });
    text += value;
  }
  return { value: text, inputs: { reads } };
}

const recorded = new Map<string, Template>();

/** The template that reads a path from a plan or a journal again. */
export function templateOf({ path }: TemplateValue): Template {
  const template = recorded.get(path) ?? parseTemplate(new Scanner(`{${path}}`, 'a recorded path'));
  if (template.length !== 1) throw new UsageError('a recorded path is not one path', 'Make the plan again.');
  recorded.set(path, template);
  return template;
}

function valueOfPart({ typed, path }: Part, object: KubeObject): string | { problem: string } {
  if (isSecret(object) && mayReachData(path, object)) {
    return { problem: `{${typed}} could read the Secret's data, which a template must not` };
  }
  const values = readPath(path, object);
  if (values.length !== 1) return { problem: `{${typed}} finds ${values.length || 'no'} values, and needs one` };
  const [value] = values;
  if (typeof value !== 'object') return String(value);
  return { problem: `{${typed}} is ${describeJsonType(value)}, not a string, number or boolean` };
}

/** Goes by the path alone, since even whether a filter finds something tells of the data. */
function mayReachData(path: FieldPath, secret: KubeObject): boolean {
  const firstOpen = path.findIndex(({ type }) => type !== 'key');
  const keys = path.slice(0, firstOpen < 0 ? undefined : firstOpen).map((step) => ('key' in step ? step.key : ''));
  const [first, second] = keys.flatMap((key) => key.split('.'));
  if (first === 'data' || first === 'stringData' || keys.some((key) => holdsSecretData(secret, key))) return true;
  return firstOpen >= 0 && (first !== 'metadata' || second === undefined || second === 'annotations');
}
