import { LAST_APPLIED } from '../../model/keys.ts';
import { getFieldByPath, isRecord } from '../../model/object.ts';
import type { ValuePath } from '../../model/value-path.ts';
import { type AnnotationMap, annotationMapsIn, isEmbeddedYamlPath } from '../nested/annotation-maps.ts';
import { parseEmbeddedDocuments } from '../nested/embedded.ts';
import type { NestedPath } from '../nested/nested-path.ts';
import type { SourceDocument } from '../read/documents.ts';
import { isUnrenderedTemplate } from '../read/manifest.ts';
import { type KeyMention, markersIn, withMarkers, withoutMarkers } from './mentions.ts';
import { annotationUseInText, isNonAnnotationField, isPlainWord, isUnknownValue } from './uses-in-text.ts';

/** A place where a key's text means the annotation, and is not the same word by chance. In a YAML anchor, it counts once for each alias. */
export interface AnnotationUse {
  mention: KeyMention;
  /** `embedded-yaml` is an inline patch or inline Helm values that do not parse. */
  foundIn: 'annotation-map' | 'condition' | 'template' | 'embedded-yaml' | 'reference' | 'other-text';
  route: NestedPath;
  /** The values that the annotation may have there. An empty list means that the value is unknown. */
  values: string[];
}

/** These fields hold schemas or generated copies, which nobody edits by hand. */
const IGNORED_FIELDS = new Set(['openAPIV3Schema', 'managedFields', LAST_APPLIED]);
const PATTERN_SIGN = /[*?!|&<>()^]/;

export function usesInTemplate(text: string, mentions: KeyMention[]): AnnotationUse[] {
  return mentions.flatMap((mention): AnnotationUse | [] => {
    const use = annotationUseInText(text, mention.key, mention.end);
    return use ? { ...use, mention, foundIn: 'template', route: [] } : [];
  });
}

/** Parses the document again with a marker after each mention, to learn which field each mention is in. */
export function usesInDocument(source: SourceDocument, mentions: KeyMention[]): AnnotationUse[] {
  if (String(getFieldByPath(source.value, ['$schema'])).includes('json-schema.org')) return [];
  const [markedDocument] = isUnrenderedTemplate(source)
    ? []
    : parseEmbeddedDocuments(withMarkers(source.text, mentions));
  if (!markedDocument) return usesInTemplate(source.text, mentions);

  const uses: AnnotationUse[] = [];
  const mapId = (route: NestedPath, pointer?: string) => JSON.stringify([route, pointer]);
  const maps = new Map(annotationMapsIn(source).map((map) => [mapId(map.nestedPath, map.jsonPatchField), map]));
  const hasUnrelatedMap = [...maps.values()].some(({ role }) => role === 'unrelated');

  function addUsesInMap(markedText: string, map: AnnotationMap): void {
    for (const { mentionIndex } of markersIn(markedText)) {
      const mention = mentions[mentionIndex];
      if (!mention || !(Object.hasOwn(map.entries, mention.key) || map.deletedKeys.includes(mention.key))) continue;
      if (map.role === 'condition') addCondition(mention, map.entries[mention.key], map.nestedPath);
      if (map.role !== 'annotations') continue;
      uses.push({
        mention,
        foundIn: 'annotation-map',
        route: map.nestedPath,
        values: knownValues(map.entries[mention.key]),
      });
    }
  }

  /** The value of a condition may be a pattern, such as `?*`. Then it may match any value. */
  function addCondition(mention: KeyMention, value: unknown, route: NestedPath): void {
    uses.push({
      mention,
      foundIn: 'condition',
      route,
      values: knownValues(value).filter((text) => !PATTERN_SIGN.test(text)),
    });
  }

  function addUsesInKey(markedKey: string, value: unknown, route: NestedPath): void {
    const map = maps.get(mapId(route));
    const field = fieldNames(route).at(-1) ?? '';
    const mention = mentions[markersIn(markedKey)[0]?.mentionIndex ?? -1];
    const values = knownValues(value);
    // Kyverno puts an anchor around a key, as in `=(owner)`.
    const bareKey = withoutMarkers(markedKey).replace(/^.?\((.*)\)$/, '$1');
    if (mention && map?.role === 'condition' && bareKey.startsWith(mention.key)) addCondition(mention, value, route);
    else if (!mention || mention.key !== withoutMarkers(markedKey))
      addUsesInText(markedKey, route, 'reference', values);
    else if (map) addUsesInMap(markedKey, map);
    else if (isPlainWord(mention.key) ? /annotation/i.test(field) : !isInNonAnnotationField(route)) {
      uses.push({ mention, foundIn: 'reference', route, values });
    }
  }

  function addUsesInText(
    markedText: string,
    route: NestedPath,
    foundIn: AnnotationUse['foundIn'],
    values: string[],
  ): void {
    if (isInNonAnnotationField(route)) return;
    const text = withoutMarkers(markedText);
    for (const { mentionIndex, end } of markersIn(markedText)) {
      const mention = mentions[mentionIndex];
      const use = mention && annotationUseInText(text, mention.key, end, fieldNames(route).at(-1));
      if (use) uses.push({ mention, foundIn, route, values: values.length > 0 ? values : use.values });
    }
  }

  function addUsesInString(markedText: string, parent: unknown, outerRoute: NestedPath, path: ValuePath): void {
    const route = [...outerRoute, path];
    const patchOperation = maps.get(mapId([...outerRoute, path.slice(0, -1)], String(path.at(-1))));
    if (patchOperation) addUsesInMap(markedText, patchOperation);
    else if (isEmbeddedYamlPath(path)) {
      const embedded = parseEmbeddedDocuments(markedText);
      if (embedded.length === 0 || embedded.some(isUnrenderedTemplate))
        addUsesInText(markedText, route, 'embedded-yaml', []);
      else for (const [index, { value }] of embedded.entries()) visit(value, undefined, route, [index]);
    } else {
      // Argo CD writes a Helm parameter as `{ name, value }`, so the annotation's value is in the field next to the key.
      const isHelmParameter = path.at(-1) === 'name' && path.at(-3) === 'parameters';
      addUsesInText(
        markedText,
        route,
        'reference',
        isHelmParameter ? knownValues(getFieldByPath(parent, ['value'])) : [],
      );
    }
  }

  function visit(value: unknown, parent: unknown, outerRoute: NestedPath, path: ValuePath): void {
    if (typeof value === 'string' && markersIn(value).length > 0) addUsesInString(value, parent, outerRoute, path);
    if (Array.isArray(value)) {
      for (const [index, item] of value.entries()) visit(item, value, outerRoute, [...path, index]);
    }
    if (!isRecord(value) || (hasUnrelatedMap && maps.get(mapId([...outerRoute, path]))?.role === 'unrelated')) return;
    for (const [markedKey, child] of Object.entries(value)) {
      const key = withoutMarkers(markedKey);
      if (key !== markedKey) {
        addUsesInKey(markedKey, typeof child === 'string' ? withoutMarkers(child) : child, [...outerRoute, path]);
      }
      if (!IGNORED_FIELDS.has(key)) visit(child, value, outerRoute, [...path, key]);
    }
  }

  visit(markedDocument.value, undefined, [], []);
  return uses;
}

function knownValues(value: unknown): string[] {
  return typeof value !== 'string' || isUnknownValue(value) ? [] : [value];
}

function fieldNames(route: NestedPath): string[] {
  return route.flat().filter((segment) => typeof segment === 'string');
}

/** In a list item, the name of the list counts too. For example, `tolerations[0].key` is not about an annotation. */
function isInNonAnnotationField(route: NestedPath): boolean {
  const isInListItem = typeof route.flat().at(-2) === 'number';
  const nearestFields = fieldNames(route).slice(isInListItem ? -2 : -1);
  return !nearestFields.some((field) => /annotation/i.test(field)) && nearestFields.some(isNonAnnotationField);
}
