import { nestedPathToKey, YamlLocator } from '../../manifests/edit/yaml-locator.ts';
import { manifestOfOwnMap } from '../../manifests/nested/enclosing-object.ts';
import type { SourceDocument } from '../../manifests/read/documents.ts';
import { keyPosition } from '../../manifests/read/lines.ts';
import type { Manifest } from '../../manifests/read/manifest.ts';
import type { ParsedFile } from '../../manifests/read/reader.ts';
import { currentValue, fieldKeyPath } from '../../model/change.ts';
import type { Diagnostic } from '../../model/diagnostics/diagnostic.ts';
import { type Field, type FieldKey, mapFields } from '../../model/field.ts';
import { valueAtPath } from '../../model/value-path.ts';
import type { ManifestTarget } from './manifest-target.ts';

/**
 * The line of a key, or of the nearest map above it if the key is absent.
 * With no key, it is the line that stands for the whole target: that of its annotations, or else of its `metadata`.
 */
export function lineOfTarget(target: ManifestTarget, fieldKey?: FieldKey, locator = locatorFor(target.file)): number {
  const { source } = target.document;
  const key = fieldKey?.field === 'annotations' && target.map.keys.includes(fieldKey.key) ? fieldKey.key : undefined;
  const manifest = key === undefined && manifestOfOwnMap(target);
  if (manifest) return locator.lineAt(source.offset + positionInObject(source, manifest, fieldKey));
  return locator.lineOf(source, nestedPathToKey(target.map, key));
}

/** Gives the objects of a diagnostic the line of its `details.key`. If it has no key, they get the line of the target. */
export function addLines(diagnostic: Diagnostic, target: ManifestTarget): Diagnostic {
  if (diagnostic.objects.length === 0) return diagnostic;
  const line = lineOfTarget(target, fieldKeyOf(diagnostic, target));
  return { ...diagnostic, objects: diagnostic.objects.map((ref) => ({ ...ref, line })) };
}

/** Most diagnostics do not say which field their key is in, so this looks for the first field that has the key. */
function fieldKeyOf({ details }: Diagnostic, target: ManifestTarget): FieldKey | undefined {
  const { key, field } = details as { key?: unknown; field?: unknown };
  if (typeof key !== 'string') return undefined;
  const manifest = manifestOfOwnMap(target);
  const hasKey = (field: Field) => manifest && currentValue(manifest.object, { field, key }) !== null;
  return { field: mapFields.find((name) => name === field) ?? mapFields.find(hasKey) ?? 'annotations', key };
}

function positionInObject(source: SourceDocument, manifest: Manifest, fieldKey: FieldKey | undefined): number {
  const keyPath = fieldKey ? fieldKeyPath(manifest.object.kind, fieldKey) : ['metadata', 'annotations'];
  for (let depth = keyPath.length; depth > 0; depth--) {
    const position = keyPosition(source, [...manifest.path, ...keyPath.slice(0, depth)]);
    if (position !== undefined) return position;
  }
  return source.outline.spans.get(valueAtPath(source.value, manifest.path))?.start ?? 0;
}

/** A new locator counts lines from the top of the file, which would be slow for each object of a large file. */
const locators = new WeakMap<ParsedFile, YamlLocator>();

function locatorFor(file: ParsedFile): YamlLocator {
  const locator = locators.get(file) ?? new YamlLocator(file.text);
  locators.set(file, locator);
  return locator;
}
