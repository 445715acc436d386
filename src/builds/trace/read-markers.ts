import { YamlLocator } from '../../manifests/edit/yaml-locator.ts';
import type { NestedPath } from '../../manifests/nested/nested-path.ts';
import type { RelatedFile } from '../../manifests/read/related-files.ts';
import { describeValuePath } from '../../model/annotation-maps/path.ts';
import { walkValues } from '../../model/annotation-maps/walk.ts';
import { currentValue, fieldKeyId, fieldKeyPath } from '../../model/change.ts';
import { type Field, type FieldKey, fieldPath, hasPodTemplate, isInMetadata, mapFields } from '../../model/field.ts';
import { getFieldByPath, type KubeObject } from '../../model/object.ts';
import { textOfValue } from '../../model/typed-value.ts';
import { valueAtPath } from '../../model/value-path.ts';
import type { Layer, ObjectTrace, SourceLine, SourcePlace } from './layer.ts';
import { keysOf } from './map-marks.ts';
import { type Mark, markIdsIn, winnerKey } from './markers.ts';
import { pathBelow } from './source-documents.ts';
import { lineOfKeyInTemplate, lineOfTemplate } from './templates.ts';

export interface MarkerContext {
  marksById: Map<string, Mark>;
  /** The files with the named templates of a template's chart. */
  helpersOf: (template: RelatedFile) => RelatedFile[];
  /** The line for an object that has no source in the repository. */
  lineOfRemoteBase: () => SourceLine | undefined;
}

/** Reads the markers of an object's marked copy. */
export class TracedObject implements ObjectTrace {
  readonly origin?: SourcePlace;
  readonly documents: SourcePlace[];
  readonly layersByField = new Map<Field, Layer[]>();
  /** The scalars that keys are copied from, by `fieldKeyId`. A later build finds them. */
  readonly scalars = new Map<string, Layer>();
  readonly #object: KubeObject;
  readonly #marked: KubeObject | undefined;
  readonly #context: MarkerContext;
  readonly #topMarks: Mark[];
  readonly #template: Mark | undefined;

  constructor(object: KubeObject, marked: KubeObject | undefined, context: MarkerContext) {
    this.#object = object;
    this.#marked = marked;
    this.#context = context;
    const marksIn = (map: unknown) => markIdsIn(map).flatMap((id) => context.marksById.get(id) ?? []);
    this.#topMarks = marksIn(marked);
    this.#template = this.#topMarks.find(({ templateLine }) => templateLine);

    const fields = mapFields.filter((field) => isInMetadata(field) || hasPodTemplate(object));
    const fieldsByPath = new Map(fields.map((field) => [describeValuePath(fieldPath(object.kind, field)), field]));
    const generated: Mark[] = [];
    walkValues(marked, (map, path) => {
      const marks = path.length > 0 ? marksIn(map).filter(({ layer }) => layer) : [];
      if (marks.length === 0) return;
      const text = describeValuePath(path);
      const layers = marks.flatMap(({ layer }) => layer ?? []);
      this.layersByField.set(fieldsByPath.get(text) ?? (text as Field), layers);
      if (path.length === 2 && path[0] === 'metadata') generated.push(...marks);
    });

    // A generator has no top-level marker, and one that merges into a manifest drops the manifest's.
    const places = [...new Set([...this.#topMarks, ...generated].flatMap(({ document }) => document ?? []))];
    const generators = places.filter(({ kind }) => kind === 'generator');
    const creates = (generator: SourcePlace) => !['merge', 'replace'].includes(String(valueIn(generator, 'behavior')));
    this.origin = places.find(({ kind }) => kind === 'manifest') ?? generators.find(creates) ?? generators[0];
    this.documents = places.filter(({ kind }) => kind !== 'generator');
  }

  /** Whether any source of the object was found. */
  get isTraced(): boolean {
    return this.#topMarks.length > 0 || this.layersByField.size > 0;
  }

  /** Whether the built value of the key is the one that is written in its winner, or the object lacks the key. */
  explains(fieldKey: FieldKey): boolean {
    const value = currentValue(this.#object, fieldKey);
    const winner = this.winnerOf(fieldKey);
    return value === null || winner?.entries[keyIn(winner, fieldKey)] === textOfValue(value);
  }

  layersOf(fieldKey: FieldKey): Layer[] {
    const { field, key } = fieldKey;
    const layers =
      field === 'spec'
        ? this.#topMarks.flatMap(({ layer, specKey }) => (specKey === key && layer) || [])
        : (this.layersByField.get(field) ?? []).filter((layer) => keysOf(layer).includes(key));
    return [...layers, ...[this.scalars.get(fieldKeyId(fieldKey)) ?? []].flat()];
  }

  winnerOf(fieldKey: FieldKey): Layer | undefined {
    const { field, key } = fieldKey;
    const map = getFieldByPath(this.#marked, field === 'spec' ? [] : fieldPath(this.#object.kind, field));
    const id = String(getFieldByPath(map, [winnerKey(key)]));
    const winner = this.scalars.get(fieldKeyId(fieldKey)) ?? this.#context.marksById.get(id)?.layer;
    const value = currentValue(this.#object, fieldKey);
    // A `null` in Helm values deletes the key only from its own map. A template may merge that with another one.
    if (value !== null && winner?.kind === 'values' && winner.deletedKeys.includes(key)) {
      const isOtherMap = ({ nestedPath }: Layer) => String(nestedPath) !== String(winner.nestedPath);
      return this.layersOf(fieldKey).find((layer) => isOtherMap(layer) && layer.entries[key] === value) ?? winner;
    }
    // A template may leave out a key of the map that it prints.
    return value === null && winner && !winner.deletedKeys.includes(keyIn(winner, fieldKey)) ? undefined : winner;
  }

  lineOf(fieldKey?: FieldKey): SourceLine | undefined {
    const winner = fieldKey && this.winnerOf(fieldKey);
    if (winner) return lineAt(winner, pathBelow(winner, [winner.jsonPatchField ?? keyIn(winner, fieldKey)]));
    const template = this.#template;
    if (template) {
      const isPresent = fieldKey && currentValue(this.#object, fieldKey) !== null;
      const typed = isPresent && lineOfKeyInTemplate(template, fieldKey, this.#context.helpersOf(template.file));
      return typed || lineOfTemplate(template);
    }
    const place = this.origin ?? this.documents[0];
    if (!place) return this.#marked && this.#context.lineOfRemoteBase();
    const keyPath = fieldKey ? fieldKeyPath(this.#object.kind, fieldKey) : ['metadata', 'annotations'];
    const path = place.kind === 'generator' ? ['options', ...keyPath.slice(1)] : keyPath;
    const missingAt = path.findIndex((_, depth) => valueIn(place, ...path.slice(0, depth + 1)) === undefined);
    return lineAt(place, pathBelow(place, missingAt < 0 ? path : path.slice(0, missingAt)));
  }
}

/** A scalar and a field below `spec` have one entry, whose name may differ from the key's. */
function keyIn(layer: Layer, { field, key }: FieldKey): string {
  return layer.kind === 'scalar' || field === 'spec' ? (keysOf(layer)[0] as string) : key;
}

/** Always `undefined` for a place inside a string. */
function valueIn({ source, nestedPath }: SourcePlace, ...path: (string | number)[]): unknown {
  return nestedPath.length > 1 ? undefined : valueAtPath(source.value, [...(nestedPath[0] ?? []), ...path]);
}

const locators = new WeakMap<RelatedFile, YamlLocator>();

function lineAt({ file, source }: SourcePlace, nestedPath: NestedPath): SourceLine {
  const locator = locators.get(file) ?? new YamlLocator(file.text);
  locators.set(file, locator);
  return { file: file.path, line: locator.lineOf(source, nestedPath) };
}
