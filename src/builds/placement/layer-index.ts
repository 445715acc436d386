import { pathOfFirstList } from '../../model/annotation-maps/path.ts';
import { fieldKeyId, fieldKeyPath } from '../../model/change.ts';
import type { FieldKey } from '../../model/field.ts';
import { groupBy } from '../../util/group-by.ts';
import type { Layer, SourcePlace } from '../trace/layer.ts';
import type { ObjectWithSources, WantedChange } from './wanted-change.ts';

/** One key of a built object that a layer feeds, or would feed if the key were written there. */
export interface LayerUse {
  layer: Layer;
  target: ObjectWithSources;
  fieldKey: FieldKey;
}

/** Tells which built objects a layer feeds. It knows only the builds that have been traced. */
export class LayerIndex {
  readonly #objects: ObjectWithSources[];
  readonly #usesByKey = new Map<string, Map<string, LayerUse[]>>();

  constructor(objects: ObjectWithSources[]) {
    this.#objects = objects;
  }

  /** What an edit of the layer would reach. `fieldKey` is the key as one of the objects has it. */
  usesOf(layer: Layer, fieldKey: FieldKey): LayerUse[] {
    const uses =
      this.#usesByKey.get(fieldKeyId(fieldKey)) ??
      groupBy(
        this.#objects.flatMap((target) => usesIn(target, fieldKey)),
        (use) => layerId(use.layer),
      );
    this.#usesByKey.set(fieldKeyId(fieldKey), uses);
    return uses.get(layerId(layer)) ?? [];
  }
}

export function layerId({ file, source, nestedPath, jsonPatchField, kind, entries }: Layer): string {
  const scalarName = kind === 'scalar' ? Object.keys(entries) : '';
  return JSON.stringify([file.path, source.offset, nestedPath, jsonPatchField ?? scalarName]);
}

/** Every layer in which the key could be written, also a map that a manifest or a patch does not have yet. */
export function layersFor({ trace, object }: ObjectWithSources, fieldKey: FieldKey): Layer[] {
  const known = [...new Set([...trace.layersOf(fieldKey), ...(trace.layersByField.get(fieldKey.field) ?? [])])];
  const mapPath = fieldKeyPath(object.kind, fieldKey).slice(0, -1);
  if (pathOfFirstList(mapPath)) return known;
  const places = trace.documents.flatMap((document) =>
    document.kind === 'manifest' || document.kind === 'strategic patch' ? layerBelow(document, mapPath) : [],
  );
  const knownIds = new Set(known.map(layerId));
  return [...known, ...places.filter((layer) => !knownIds.has(layerId(layer)))];
}

export function holdsKey({ entries, deletedKeys }: Layer, key: string): boolean {
  return Object.hasOwn(entries, key) || deletedKeys.includes(key);
}

/**
 * `commonAnnotations` and `labels` put one and the same YAML node into an object's metadata, selector and pod template.
 * A strategic merge patch that gives one of them a new value then changes them all. A JSON patch does not.
 */
export function sharesValueWithOtherMaps({
  target: { trace },
  change,
}: Pick<WantedChange, 'target' | 'change'>): boolean {
  const feedsSeveralMaps = (layer: Layer) =>
    [...trace.layersByField.values()].filter((layers) => layers.includes(layer)).length > 1;
  return change.to !== null && trace.layersOf(change).some(feedsSeveralMaps);
}

function usesIn(target: ObjectWithSources, { field, key }: FieldKey): LayerUse[] {
  const fields = field === 'spec' ? [field] : new Set([field, ...target.trace.layersByField.keys()]);
  return [...fields].flatMap((each) => {
    const fieldKey = { field: each, key };
    const layers = each === field ? layersFor(target, fieldKey) : (target.trace.layersByField.get(each) ?? []);
    return layers.map((layer) => ({ layer, target, fieldKey }));
  });
}

function layerBelow(place: SourcePlace, path: (string | number)[]): Layer {
  const nestedPath = place.nestedPath.with(-1, [...(place.nestedPath.at(-1) ?? []), ...path]);
  return { ...place, nestedPath, entries: {}, deletedKeys: [], isAbsent: true };
}
