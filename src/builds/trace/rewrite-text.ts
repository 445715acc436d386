import yaml from 'js-yaml';
import { isSafeAsUnquotedYaml, parseYaml, YAML_NULL_PATTERN } from '../../formats/yaml.ts';
import { parseEmbeddedDocuments } from '../../manifests/nested/embedded.ts';
import type { NestedPath } from '../../manifests/nested/nested-path.ts';
import type { SourceDocument } from '../../manifests/read/documents.ts';
import { isRecord } from '../../model/object.ts';
import { type ValuePath, valueAtPath } from '../../model/value-path.ts';
import { groupBy } from '../../util/group-by.ts';

/** A change to a document in the private copy. Here every path of `nestedPath` starts with the index of a document. */
export interface Rewrite {
  nestedPath: NestedPath;
  /** Gets the value at the path, or `undefined` if there is none, and returns the new one. */
  change: (value: unknown) => unknown;
}

/**
 * Builders disagree about unquoted scalars such as `yes`, `0644` and `1.10`. So these are read as text with this
 * prefix, and written back as they were typed.
 */
const AS_TYPED = '\uF8FF';

const schema = yaml.FAILSAFE_SCHEMA.extend({
  implicit: [
    new yaml.Type('tag:yaml.org,2002:merge', { kind: 'scalar', resolve: (text) => text === '<<' }),
    new yaml.Type('tag:yaml.org,2002:null', {
      kind: 'scalar',
      resolve: (text) => YAML_NULL_PATTERN.test(text ?? ''),
      construct: () => null,
      predicate: (value) => value === null,
      represent: () => 'null',
    }),
    new yaml.Type('!as-typed', {
      kind: 'scalar',
      resolve: (text) => /^[-+]?\.?\w[\w.+-]*$/.test(text) && !isSafeAsUnquotedYaml(text),
      construct: (text) => AS_TYPED + text,
      predicate: (value) => typeof value === 'string' && (value as string).startsWith(AS_TYPED),
      represent: (value) => String(value).slice(1),
    }),
  ],
  explicit: [
    ...(['scalar', 'sequence', 'mapping'] as const).map((kind) => new yaml.Type('', { kind, multi: true })),
    ...['int', 'float', 'bool'].map(
      (name) => new yaml.Type(`tag:yaml.org,2002:${name}`, { kind: 'scalar', construct: (text) => AS_TYPED + text }),
    ),
  ],
});

/**
 * The text with the changes. It keeps the meaning of the rest, but a changed document loses its comments and its
 * formatting. Aliases are written out, so that a change reaches only the use that it names.
 */
export function rewriteText(documents: SourceDocument[], rewrites: Rewrite[], asJson = false): string {
  const byDocument = groupBy(rewrites, ({ nestedPath }) => nestedPath[0]?.[0]);
  const texts = documents.map(({ text }, index) => {
    const own = byDocument.get(index);
    if (!own) return text;
    const value = rewriteValue(yaml.load(text, { schema, json: true }), own);
    if (asJson) return `${JSON.stringify(value).replace(/"\uF8FF([^"]*)"/g, '$1')}\n`;
    return `${index > 0 ? '---\n' : ''}${yaml.dump(value, { schema, lineWidth: -1, noRefs: true })}`;
  });
  return texts.join('');
}

function rewriteValue(parsed: unknown, rewrites: Rewrite[]): unknown {
  const pathOf = ({ nestedPath }: Rewrite) => nestedPath[0]?.slice(1) ?? [];
  let value: unknown = JSON.parse(JSON.stringify(parsed));
  const inStrings = rewrites.filter(({ nestedPath }) => nestedPath.length > 1);
  for (const group of groupBy(inStrings, (rewrite) => JSON.stringify(pathOf(rewrite))).values()) {
    const inner = group.map(({ nestedPath, change }) => ({ nestedPath: nestedPath.slice(1), change }));
    value = changeAt(value, pathOf(group[0] as Rewrite), (text) =>
      rewriteText(parseEmbeddedDocuments(String(text)), inner),
    );
  }
  // The deepest come first, because a change to a JSON patch operation turns it into a list of operations.
  const direct = rewrites.filter(({ nestedPath }) => nestedPath.length === 1);
  for (const rewrite of direct.sort((a, b) => pathOf(b).length - pathOf(a).length)) {
    value = changeAt(value, pathOf(rewrite), rewrite.change);
  }
  return Array.isArray(value) ? value.flat() : value;
}

function changeAt(value: unknown, [segment, ...rest]: ValuePath, change: Rewrite['change']): unknown {
  if (segment === undefined) return change(value);
  const parent = isRecord(value) || Array.isArray(value) ? value : {};
  const key = keyAsTyped(parent, segment);
  return Object.assign(parent, { [key]: changeAt(valueAtPath(parent, [key]), rest, change) });
}

/** A path has a key as kubectl reads it, so its `true` may be typed as `on`. `parent` has its keys as they are typed. */
export function keyAsTyped(parent: unknown, segment: string | number): string | number {
  if (!isRecord(parent) || Object.hasOwn(parent, segment) || !/^(true$|false$|-?\d)/.test(String(segment)))
    return segment;
  const readsAsSegment = (text: string) => /^[-+.]?\w[\w.+-]*$/.test(text) && String(parseYaml(text)) === segment;
  return Object.keys(parent).find((key) => readsAsSegment(key.replace(AS_TYPED, ''))) ?? segment;
}
