import { isScalar } from 'yaml';
import { type Change, withChanges } from '../model/change.ts';
import { fieldPath, fields, readField } from '../model/field.ts';
import { dig, groupOf, isRecord, type KubeObject } from '../model/object.ts';
import type { SourceDocument } from './documents.ts';

/** A Kubernetes object in a document. */
export interface Manifest {
  object: KubeObject;
  /** Where it is: nowhere further for a whole document, or `items` and an index in a List. */
  path: (string | number)[];
  /** An annotation or label that is a number or a boolean, which kubectl would reject. */
  unquotedKey?: string;
}

export function manifestsIn(source: SourceDocument): Manifest[] {
  return source.isTemplate ? [] : collect(source.value, [], source);
}

function collect(value: unknown, path: Manifest['path'], source: SourceDocument): Manifest[] {
  if (!isRecord(value)) return [];
  const { apiVersion, kind, items, metadata } = value;
  if (typeof apiVersion !== 'string' || typeof kind !== 'string') return [];
  if (kind.endsWith('List') && Array.isArray(items)) {
    // The API server leaves the type off the items of, say, a ServiceList.
    const type = kind === 'List' ? {} : { apiVersion, kind: kind.slice(0, -'List'.length) };
    return items.flatMap((item, index) =>
      collect(isRecord(item) && { ...type, ...item }, [...path, 'items', index], source),
    );
  }

  const name = dig(metadata, ['name']) ?? dig(metadata, ['generateName']);
  const isTemplate = typeof name === 'string' && name.includes('{{');
  if (typeof name !== 'string' || isTemplate || groupOf(apiVersion) === 'kustomize.config.k8s.io') return [];
  return [asText(value as KubeObject, path, source)];
}

/** Reads each annotation and label as the text that was typed, so that `1.10` is not `1.1`. */
function asText(object: KubeObject, path: Manifest['path'], { document }: SourceDocument): Manifest {
  let unquotedKey: string | undefined;
  const spelled = fields.flatMap((field) =>
    Object.entries<unknown>(readField(object, field))
      .filter(([, value]) => typeof value !== 'string')
      .map(([key, value]): Change => {
        if (value === null) return { field, key, from: null, to: '' };
        unquotedKey ??= key;
        const node = document.getIn([...path, ...fieldPath(object.kind, field), key], true);
        return { field, key, from: null, to: (isScalar(node) && node.source) || String(value) };
      }),
  );
  return { object: spelled.length > 0 ? withChanges(object, spelled) : object, path, unquotedKey };
}
