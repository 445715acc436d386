import { LAST_APPLIED } from '../../model/keys.ts';
import { getPath, isRecord } from '../../model/object.ts';
import { DELETION } from '../edit/scalars.ts';
import { embeddedDocuments } from '../nested/embedded.ts';
import { type AnnotationMap, annotationMapsIn, holdsYaml } from '../nested/maps.ts';
import type { Route } from '../nested/route.ts';
import type { SourceDocument } from '../read/documents.ts';
import { isUnrendered } from '../read/manifest.ts';
import type { YamlPath } from '../read/paths.ts';
import { isBare, isLookAlike, isUnknowable, readMention } from './in-text.ts';
import { type Mention, marked, marksIn, unmarked } from './mentions.ts';

/** What a mention turns out to be. One behind an anchor has a use for each alias. */
export interface Use {
  mention: Mention;
  is: 'map' | 'template' | 'string' | 'reference';
  route: Route;
  /** What its value may be: any, if none is listed. */
  values: string[];
}

const PASSED_OVER = new Set(['openAPIV3Schema', 'managedFields', LAST_APPLIED]);

export function usesInTemplate(text: string, mentions: Mention[]): Use[] {
  return mentions.flatMap((mention): Use | [] => {
    const reading = readMention(text, mention.key, mention.end);
    return reading ? { ...reading, mention, is: 'template', route: [] } : [];
  });
}

/** The mentions in a document that are about an annotation. */
export function usesInDocument(source: SourceDocument, mentions: Mention[]): Use[] {
  if (String(getPath(source.value, ['$schema'])).includes('json-schema.org')) return [];
  const [twin] = isUnrendered(source) ? [] : embeddedDocuments(marked(source.text, mentions));
  if (!twin) return usesInTemplate(source.text, mentions);

  const uses: Use[] = [];
  const idOf = (route: Route, pointer?: string) => JSON.stringify([route, pointer]);
  const maps = new Map(annotationMapsIn(source).map((map) => [idOf(map.route, map.pointer), map]));
  const known = (value: unknown) =>
    typeof value !== 'string' || value === DELETION || isUnknowable(value) ? [] : [value];

  function addEntry(text: string, map: AnnotationMap): void {
    for (const { number } of marksIn(text)) {
      const mention = mentions[number];
      if (!mention || !Object.hasOwn(map.entries, mention.key)) continue;
      uses.push({ mention, is: 'map', route: map.route, values: known(map.entries[mention.key]) });
    }
  }

  function addKey(key: string, value: unknown, route: Route): void {
    const map = maps.get(idOf(route));
    const field = fieldsOf(route).at(-1) ?? '';
    const mention = mentions[marksIn(key)[0]?.number ?? -1];
    if (!mention || mention.key !== unmarked(key)) addText(key, route, 'reference', known(value));
    else if (map) addEntry(key, map);
    else if (isBare(mention.key) ? /annotation/i.test(field) : !isElsewhere(route)) {
      uses.push({ mention, is: 'reference', route, values: known(value) });
    }
  }

  function addText(text: string, route: Route, is: Use['is'], values: string[]): void {
    if (isElsewhere(route)) return;
    const plain = unmarked(text);
    for (const { number, end } of marksIn(text)) {
      const mention = mentions[number];
      const reading = mention && readMention(plain, mention.key, end, fieldsOf(route).at(-1));
      if (reading) uses.push({ mention, is, route, values: values.length > 0 ? values : reading.values });
    }
  }

  function addString(text: string, parent: unknown, outer: Route, path: YamlPath): void {
    const operation = maps.get(idOf([...outer, path.slice(0, -1)], String(path.at(-1))));
    if (operation) addEntry(text, operation);
    else if (holdsYaml(path)) {
      const inner = embeddedDocuments(text);
      if (inner.length === 0 || inner.some(isUnrendered)) addText(text, [...outer, path], 'string', []);
      else for (const [index, { value }] of inner.entries()) visit(value, undefined, [...outer, path], [index]);
    } else {
      // A Helm parameter of Argo CD has its value beside its name.
      const isParameter = path.at(-1) === 'name' && path.at(-3) === 'parameters';
      addText(text, [...outer, path], 'reference', isParameter ? known(getPath(parent, ['value'])) : []);
    }
  }

  function visit(value: unknown, parent: unknown, outer: Route, path: YamlPath): void {
    if (typeof value === 'string' && marksIn(value).length > 0) addString(value, parent, outer, path);
    if (Array.isArray(value)) for (const [index, item] of value.entries()) visit(item, value, outer, [...path, index]);
    if (!isRecord(value)) return;
    for (const [key, child] of Object.entries(value)) {
      const plain = unmarked(key);
      if (plain !== key) addKey(key, typeof child === 'string' ? unmarked(child) : child, [...outer, path]);
      if (!PASSED_OVER.has(plain)) visit(child, value, outer, [...path, plain]);
    }
  }

  visit(twin.value, undefined, [], []);
  return uses;
}

function fieldsOf(route: Route): string[] {
  return route.flat().filter((step) => typeof step === 'string');
}

/** In a label, a selector or the like: directly, or in a field of a list's item, as a toleration's key is. */
function isElsewhere(route: Route): boolean {
  const steps = route.flat();
  const near = fieldsOf(route).slice(typeof steps.at(-2) === 'number' ? -2 : -1);
  return !near.some((field) => /annotation/i.test(field)) && near.some(isLookAlike);
}
