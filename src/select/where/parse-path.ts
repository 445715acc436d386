import { describeKeyProblem } from '../../model/keys.ts';
import { parseQuotedString } from './parse-literal.ts';
import type { TextScanner } from './scanner.ts';
import type { FieldPath, PathStep, WhereFilter } from './syntax.ts';

const FIELD_NAME = /(?:\\[./-]|[\p{L}\p{N}_/:$-])+/uy;
const DOTTED_KEY = /(?:\\[./-]|[\p{L}\p{N}_/:$-]|\.(?=[\p{L}\p{N}_]))+/uy;

/** The names of maps of annotations or labels, such as `podAnnotations`, `matchLabels` and `nodeSelector`. */
const ANNOTATION_OR_LABEL_MAP = /(annotations|labels|selector)$/i;

/** Parses the part of a path that comes after `@`. */
export function parsePath(scanner: TextScanner, parseFilter: () => WhereFilter): FieldPath {
  const path: FieldPath = [];
  while (scanner.take(/(?=[.[])/y)) {
    const start = scanner.position;
    const isRecursiveDescent = scanner.take(/\.\./y);
    if (isRecursiveDescent) path.push({ type: 'descendants' });
    else scanner.take(/\./y);

    const mapKind = kindOfMapAt(path);
    const step = scanner.take(/\[/y)
      ? parseSubscript(scanner, parseFilter)
      : parseField(scanner, mapKind !== undefined);
    if (scanner.rest.startsWith('(')) scanner.fail('a filter cannot call functions', 'Use a comparison or =~ /…/.');
    // A key that no object can have is refused. Otherwise the filter would select nothing and give no reason.
    if (hasWildcardInKey(path, step)) refuseWildcard(scanner, start + 1);
    if (mapKind && step.type === 'key' && isKey(path.at(-2), 'metadata')) {
      const problem = describeKeyProblem(step.key, mapKind);
      if (problem) scanner.fail(problem, undefined, start + 1);
    }
    path.push(step);
  }
  return path;
}

/**
 * Only annotation and label maps are checked. In other maps a `*` can be part of a real key, as in
 * `.spec.hosts['*.example.com']`.
 */
function hasWildcardInKey(path: FieldPath, step: PathStep): boolean {
  if (step.type !== 'key' || !step.key.includes('*')) return false;
  const parent = path.findLast(({ type }) => type !== 'descendants');
  if (parent?.type === 'key' && ANNOTATION_OR_LABEL_MAP.test(parent.key)) return true;
  // One quoted key can stand for several levels of the path, as in ['metadata.annotations.old*'].
  return /(^|\.)(annotations|labels)\..*\*/.test(step.key);
}

function refuseWildcard(scanner: TextScanner, position?: number): never {
  return scanner.fail(
    'a key in a path cannot have a wildcard',
    {
      commandLine:
        "Type the whole key. To select annotations by a prefix, use --match 'PREFIX*'. For annotations below spec, add --pod-template or --nested.",
      rulesFile:
        "Type the whole key. To select annotations by a prefix, use match 'PREFIX*'. For annotations below spec, add pod-template to the rule, or run with --nested.",
    },
    position,
  );
}

function kindOfMapAt(path: FieldPath): 'annotation' | 'label' | undefined {
  if (isKey(path.at(-1), 'annotations')) return 'annotation';
  return isKey(path.at(-1), 'labels') ? 'label' : undefined;
}

function isKey(step: PathStep | undefined, key: string): boolean {
  return step?.type === 'key' && step.key === key;
}

function parseField(scanner: TextScanner, allowsDots: boolean): PathStep {
  if (scanner.take(/\*/y)) return { type: 'children' };
  const name = scanner.take(allowsDots ? DOTTED_KEY : FIELD_NAME)?.[0] ?? scanner.unexpected('a field name');
  if (/^\.?\*/.test(scanner.rest) && allowsDots) refuseWildcard(scanner);
  const removeBackslashes = (text: string) => text.replaceAll('\\', '');
  return { type: 'key', key: removeBackslashes(name), splitAtDots: name.split(/(?<!\\)\./).map(removeBackslashes) };
}

function parseSubscript(scanner: TextScanner, parseFilter: () => WhereFilter): PathStep {
  const step = parseSubscriptBody(scanner, parseFilter);
  scanner.expect(/\]/y, ']');
  return step;
}

function parseSubscriptBody(scanner: TextScanner, parseFilter: () => WhereFilter): PathStep {
  if (scanner.token(/\*/y)) return { type: 'children' };
  if (scanner.token(/\?\s*\(/y)) {
    const filter = parseFilter();
    scanner.expect(/\)/y, 'an operator or )');
    return { type: 'filter', filter };
  }
  const key = parseQuotedString(scanner, true);
  if (key !== undefined) return { type: 'key', key, splitAtDots: key.split('.') };

  const items = scanner.token(/(?:-?\d+)?:(?:-?\d+)?(?::[1-9]\d*)?|-\d+|\d+(?:\s*,\s*\d+)*/y)?.[0];
  if (items === undefined) return scanner.unexpected('*, an index, a quoted key or ?(…)');
  const subscript = items.replace(/\s/g, '').replace(/\d+/g, (digits) => String(Number(digits)));
  // jsonpath-plus understands a negative index only in a slice, so `[-2]` becomes `[-2:-1]`.
  const sliceFromEnd = /^-\d+$/.test(subscript) ? `${subscript}:${Number(subscript) + 1 || ''}` : undefined;
  return { type: 'items', subscript: sliceFromEnd ?? subscript };
}
