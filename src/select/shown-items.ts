import { type Field, readAnnotationsOrLabels } from '../model/field.ts';
import { readMember } from '../model/json-member.ts';
import { checkKeyPattern, isPatternWithoutName, patternMatchesKey } from '../model/keys.ts';
import { type MemberPath, parseKeyAndPath } from '../model/member-path.ts';
import { enclosingObject, type KubeObject } from '../model/object.ts';
import type { ShownValues } from '../model/object-result.ts';
import { holdsSecretData, REDACTED, withSecretDataRedacted } from '../model/secrets.ts';
import { UsageError } from '../util/errors.ts';
import { filterReadsOnlyMetadata } from './where/analyze-filter.ts';
import { readPath } from './where/evaluate.ts';
import { parseObjectPath } from './where/parse.ts';
import { TextScanner } from './where/scanner.ts';
import type { FieldPath } from './where/syntax.ts';

/** One item of `--show` or `--count-by`: an annotation key or pattern, a member of its value, or a field path. */
export interface ShownItem {
  /** The item as the user typed it. */
  text: string;
  path?: FieldPath;
  /** The key or pattern of an item that is not a field path. */
  pattern?: string;
  member?: MemberPath;
}

/** All up to the next comma that is not in a quoted name, such as `["a,b"]`. */
const ANNOTATION_ITEM = /(?:\[(?:'[^']*'|"(?:[^"\\]|\\.)*")\]|[^,])*/y;
/** How `kubectl get -o custom-columns` names a column. It would be read as a member of an annotation that nothing has. */
const CUSTOM_COLUMN = /^[A-Z][A-Z_-]*:\.(metadata|spec|status|kind)\b/;

/**
 * Parses a list such as `owner,a8r.io/*,.spec.replicas`. A comma inside the brackets of a path does not end the item.
 */
export function parseShownItems(text: string, flag: string): ShownItem[] {
  const scanner = new TextScanner(text, flag);
  const items: ShownItem[] = [];
  do {
    const start = scanner.token(/(?=\.)/y)?.index;
    if (start === undefined) items.push(parseAnnotationItem(scanner.take(ANNOTATION_ITEM)?.[0].trim() ?? '', flag));
    else items.push({ path: parseObjectPath(scanner), text: text.slice(start, scanner.position) });
  } while (scanner.token(/,/y));
  scanner.expect(/$/y, 'a comma or the end');
  return items;
}

function parseAnnotationItem(text: string, flag: string): ShownItem {
  if (/^[{@$]/.test(text) || CUSTOM_COLUMN.test(text)) {
    throw new UsageError(
      `${flag} takes a plain path, with no heading, braces or @`,
      `Type it as in ${flag} owner,.spec.replicas.`,
    );
  }
  const { key, path: member } = parseKeyAndPath(text, flag);
  // These flags select and edit nothing, so a pattern may match every key.
  return { text, pattern: isPatternWithoutName(key) ? key : checkKeyPattern(key, flag), member };
}

export function shownItemsNeedWholeObjects(items: ShownItem[]): boolean {
  return items.some(({ path }) => path && !filterReadsOnlyMetadata({ type: 'exists', path }));
}

/**
 * Reads the value of each `--show` or `--count-by` item from an object. A path that finds several values gives a list.
 */
export function readShownValues(items: ShownItem[], field: Field, object: KubeObject): ShownValues {
  const annotations = Object.entries(readAnnotationsOrLabels(object, field));
  let wholeObject: KubeObject | undefined;
  return Object.fromEntries(
    items.flatMap(({ text: typed, path, pattern = '', member }): [string, unknown][] => {
      if (!path) {
        const shown = annotations.filter(([key]) => patternMatchesKey(pattern, key));
        return shown.flatMap(([key, value]): [string, string][] => {
          const column = key + typed.slice(pattern.length);
          if (holdsSecretData(object, key, value)) return [[column, REDACTED]];
          const text = member ? readMember(value, member) : value;
          return text === null ? [] : [[column, text]];
        });
      }
      // A path reads a copy without Secret data, so that a filter in the path cannot reveal that data either.
      wholeObject ??= withSecretDataRedacted(enclosingObject(object) ?? object);
      const values = readPath(path, wholeObject).map(withBigIntsAsStrings);
      return values.length === 0 ? [] : [[typed, values.length === 1 ? values[0] : values]];
    }),
  );
}

/** Turns each bigint into a string, because a program that reads our JSON output would round such a large number. */
function withBigIntsAsStrings(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value ?? null, (_, inner) => (typeof inner === 'bigint' ? String(inner) : inner)));
}
