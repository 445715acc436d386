import type { ShownValues } from '../model/decision.ts';
import { type Field, readField } from '../model/field.ts';
import { checkPattern, patternMatchesKey } from '../model/keys.ts';
import { enclosingObject, type KubeObject } from '../model/object.ts';
import { withoutSecretData } from '../model/secrets.ts';
import { UsageError } from '../util/errors.ts';
import { readPath } from './where/evaluate.ts';
import { readsOnlyMetadata } from './where/inspect.ts';
import { parseObjectPath } from './where/parse.ts';
import { Scanner } from './where/scanner.ts';
import type { FieldPath } from './where/syntax.ts';

/** One item of `--show` or `--count-by`: a key, a prefix or a path. */
export interface ShownItem {
  typed: string;
  path?: FieldPath;
}

/** `owner,a8r.io/*,.spec.replicas`. A comma inside a path's brackets is its own. */
export function parseShown(text: string, name: string): ShownItem[] {
  const scanner = new Scanner(text, name);
  const items: ShownItem[] = [];
  do {
    const start = scanner.token(/(?=\.)/y)?.index;
    if (start === undefined) items.push({ typed: checkItem(scanner.take(/[^,]*/y)?.[0].trim() ?? '', name) });
    else items.push({ path: parseObjectPath(scanner), typed: text.slice(start, scanner.position) });
  } while (scanner.token(/,/y));
  scanner.expect(/$/y, 'a comma or the end');
  return items;
}

function checkItem(item: string, name: string): string {
  if (!/^[{@$]|:\./.test(item)) return checkPattern(item, name);
  throw new UsageError(
    `${name} takes a path bare, with no heading, braces or @`,
    `Type it as in ${name} owner,.spec.replicas.`,
  );
}

export function needsWholeObjects(items: ShownItem[]): boolean {
  return items.some(({ path }) => path && !readsOnlyMetadata({ type: 'exists', path }));
}

/** What the object has of the items. A path that finds several values gives a list. */
export function shownValuesOf(items: ShownItem[], field: Field, object: KubeObject): ShownValues {
  // Paths are followed in a copy, so that not even a filter can tell of a Secret's data.
  const annotations = Object.entries(readField(withoutSecretData(object), field));
  const whole = withoutSecretData(enclosingObject(object) ?? object);
  return Object.fromEntries(
    items.flatMap(({ typed, path }): [string, unknown][] => {
      if (!path) return annotations.filter(([key]) => patternMatchesKey(typed, key));
      const values = readPath(path, whole).map(exactly);
      return values.length === 0 ? [] : [[typed, values.length === 1 ? values[0] : values]];
    }),
  );
}

/** An int64 that a JSON reader would round becomes text. */
function exactly(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value ?? null, (_, inner) => (typeof inner === 'bigint' ? String(inner) : inner)));
}
