import { type Field, readAnnotationsOrLabels } from '../model/field.ts';
import { checkKeyPattern, patternMatchesKey } from '../model/keys.ts';
import { enclosingObject, type KubeObject } from '../model/object.ts';
import type { ShownValues } from '../model/object-result.ts';
import { holdsSecretData, REDACTED, withSecretDataRedacted } from '../model/secrets.ts';
import { UsageError } from '../util/errors.ts';
import { filterReadsOnlyMetadata } from './where/analyze-filter.ts';
import { readPath } from './where/evaluate.ts';
import { parseObjectPath } from './where/parse.ts';
import { TextScanner } from './where/scanner.ts';
import type { FieldPath } from './where/syntax.ts';

/** One item of `--show` or `--count-by`: an annotation key, a key prefix or a field path. */
export interface ShownItem {
  /** The item as the user typed it. */
  text: string;
  path?: FieldPath;
}

/**
 * Parses a list such as `owner,a8r.io/*,.spec.replicas`. A comma inside the brackets of a path does not end the item.
 */
export function parseShownItems(text: string, flag: string): ShownItem[] {
  const scanner = new TextScanner(text, flag);
  const items: ShownItem[] = [];
  do {
    const start = scanner.token(/(?=\.)/y)?.index;
    if (start === undefined) items.push({ text: checkKeyOrPrefix(scanner.take(/[^,]*/y)?.[0].trim() ?? '', flag) });
    else items.push({ path: parseObjectPath(scanner), text: text.slice(start, scanner.position) });
  } while (scanner.token(/,/y));
  scanner.expect(/$/y, 'a comma or the end');
  return items;
}

function checkKeyOrPrefix(item: string, flag: string): string {
  if (!/^[{@$]|:\./.test(item)) return checkKeyPattern(item, flag);
  throw new UsageError(
    `${flag} takes a plain path, with no heading, braces or @`,
    `Type it as in ${flag} owner,.spec.replicas.`,
  );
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
    items.flatMap(({ text: typed, path }): [string, unknown][] => {
      if (!path) {
        const shown = annotations.filter(([key]) => patternMatchesKey(typed, key));
        return shown.map(([key, value]) => [key, holdsSecretData(object, key, value) ? REDACTED : value]);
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
