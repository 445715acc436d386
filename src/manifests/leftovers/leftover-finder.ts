import { type Field, fieldPath } from '../../model/field.ts';
import type { KubeObject } from '../../model/object.ts';
import { conditionAcceptsValue, conditionNamesKey, type KeyCondition } from '../../select/match.ts';
import { pauseForSignals } from '../../select/regex-time-limit.ts';
import { type AnnotationMap, annotationMapsIn } from '../nested/annotation-maps.ts';
import { findEnclosingManifest, ownMapOf } from '../nested/enclosing-object.ts';
import { parseDocuments, type SourceDocument } from '../read/documents.ts';
import { lineFinder } from '../read/lines.ts';
import { type Manifest, manifestsIn } from '../read/manifest.ts';
import type { ParsedFile } from '../read/reader.ts';
import { KeyFinder, type KeyMention } from './mentions.ts';
import { type AnnotationUse, usesInDocument, usesInTemplate } from './uses-in-document.ts';
import { usesInOtherText } from './uses-in-other-text.ts';

/** A key that a rule selects by, and the field of an object in which the rule looks for the key. */
export interface WantedKey {
  condition: KeyCondition;
  field: Field;
  /** True if the rule looks in every annotation map. */
  nested: boolean;
}

/** The keys to look for when searching for leftovers. */
export interface KeySearch {
  wantedKeys: WantedKey[];
  /** The keys of the rules whose scope includes this object. Pass no object for text that is outside any object. */
  wantedKeysFor: (object: KubeObject | undefined, file: string) => WantedKey[];
}

/** A line that uses a key which a rule selects by, but which the run does not search or edit. */
export interface Leftover {
  file: string;
  line: number;
  /** The key or pattern, as the rule has it. */
  keyPattern: string;
  /** True if a rule that looks in every annotation map selects by the key. */
  nested: boolean;
  /** `map-outside-object` is a map that belongs to no object, in a run that selects by type, namespace or label. */
  foundIn: AnnotationUse['foundIn'] | 'map-outside-object';
}

/** The wanted keys of each object in a file, by the index of its document and then by its index in that document. */
type WantedKeysByObject = (WantedKey[][] | undefined)[];

export class LeftoverFinder {
  readonly #keySearch: KeySearch;
  readonly #keyFinder: KeyFinder;
  readonly #files = new Map<string, { leftovers: Leftover[]; keysByObject: WantedKeysByObject }>();

  constructor(keySearch: KeySearch) {
    this.#keySearch = keySearch;
    this.#keyFinder = new KeyFinder(keySearch.wantedKeys.map(({ condition }) => condition.pattern));
  }

  async searchFile(file: ParsedFile): Promise<void> {
    if (!this.#keyFinder.mayBeIn(file.text)) return;
    await pauseForSignals();
    const keysByObject: WantedKeysByObject = [];
    const leftovers = this.#leftoversIn(file, keysByObject);
    if (leftovers.length > 0) this.#files.set(file.path, { leftovers, keysByObject });
  }

  /** `rewrittenFiles` has the new text of each changed file. Those are searched again, because their lines may have moved. */
  async list(rewrittenFiles: Map<string, string>): Promise<Leftover[]> {
    for (const [path, text] of rewrittenFiles) {
      const searched = this.#files.get(path);
      if (!searched) continue;
      await pauseForSignals();
      const documents = parseDocuments(text, path).map((source) => ({ source, manifests: manifestsIn(source) }));
      searched.leftovers = this.#leftoversIn({ path, text, documents }, searched.keysByObject);
    }
    return [...this.#files.values()].flatMap(({ leftovers }) => leftovers);
  }

  /**
   * The first search of a file fills `keysByObject`, and the search after the edit reuses it.
   * The reason is that the edit may change the label by which a rule selected an object.
   */
  #leftoversIn({ path: file, text, documents, isOtherText }: ParsedFile, keysByObject: WantedKeysByObject): Leftover[] {
    const { wantedKeys: allKeys, wantedKeysFor } = this.#keySearch;
    const lineAt = lineFinder(text);
    const leftoverAt = (position: number, keys: WantedKey[], foundIn: Leftover['foundIn']): Leftover | [] => {
      const key = keys.find(({ nested }) => nested) ?? keys[0];
      return key
        ? { file, line: lineAt(position), keyPattern: key.condition.pattern, nested: key.nested, foundIn }
        : [];
    };
    if (documents.length === 0) {
      const uses = (isOtherText ? usesInOtherText : usesInTemplate)(text, this.#keyFinder.mentionsIn(text));
      return uses.flatMap((use) => leftoverAt(use.mention.start, keysMatching(use, allKeys), use.foundIn));
    }

    return documents.flatMap(({ source, manifests }, documentIndex) => {
      const mentions = this.#keyFinder.mentionsIn(source.text);
      if (mentions.length === 0 || this.#areAllMentionsSearched(mentions, source, manifests)) return [];
      keysByObject[documentIndex] ??= manifests.map(({ object }) => wantedKeysFor(object, file));
      const keysOf = new Map(manifests.map((manifest, index) => [manifest, keysByObject[documentIndex]?.[index]]));
      const uses = usesInDocument(source, mentions);
      const inMaps = new Set(uses.filter(isInMap).map(({ mention }) => mention));
      return uses.flatMap((use) => {
        // If an alias makes an anchor's content an annotation map, then only the use in that map counts.
        if (!isInMap(use) && inMaps.has(use.mention)) return [];
        const manifest = findEnclosingManifest({ nestedPath: use.route }, manifests);
        const keys = keysMatching(use, (manifest && keysOf.get(manifest)) ?? allKeys);
        if (keys.length === 0) return [];
        const foundIn = this.#kindOfLeftover(use, keys, manifest, file);
        return foundIn ? leftoverAt(source.offset + use.mention.start, keys, foundIn) : [];
      });
    });
  }

  /** Returns `undefined` if the use is in a map that the run searches, so that it is not a leftover. */
  #kindOfLeftover(
    use: AnnotationUse,
    keys: WantedKey[],
    manifest: Manifest | undefined,
    file: string,
  ): Leftover['foundIn'] | undefined {
    if (use.foundIn !== 'annotation-map') return use.foundIn;
    const keysInScope = manifest ? keys : keysMatching(use, this.#keySearch.wantedKeysFor(undefined, file));
    if (keysInScope.length === 0) return 'map-outside-object';
    const isSearched = ({ field, nested }: WantedKey) =>
      nested || (manifest && use.route.join() === [...manifest.path, ...fieldPath(manifest.object.kind, field)].join());
    return keysInScope.some(isSearched) ? undefined : 'annotation-map';
  }

  /** Whether every mention is a key of a map in an object that all rules search. This usual case needs no second parse. */
  #areAllMentionsSearched(mentions: KeyMention[], source: SourceDocument, manifests: Manifest[]): boolean {
    const { wantedKeys } = this.#keySearch;
    const mayHaveAlias = /[\s[,]\*[\w-]/.test(source.text);
    if (mayHaveAlias || wantedKeys.some(({ field }) => field !== 'annotations')) return false;
    const mentionedKeys = new Set(mentions.map(({ key }) => key));
    const hasAllMentions = (maps: AnnotationMap[]) =>
      maps.flatMap(({ keys }) => keys.filter((key) => mentionedKeys.has(key))).length === mentions.length;
    if (hasAllMentions(manifests.map(ownMapOf))) return true;
    const isInObject = (map: AnnotationMap) => map.role === 'annotations' && findEnclosingManifest(map, manifests);
    return wantedKeys.every(({ nested }) => nested) && hasAllMentions(annotationMapsIn(source).filter(isInObject));
  }
}

function isInMap({ foundIn }: AnnotationUse): boolean {
  return foundIn === 'annotation-map' || foundIn === 'condition';
}

/** A use whose value is unknown matches any condition on its key. */
function keysMatching({ mention, values }: AnnotationUse, keys: WantedKey[]): WantedKey[] {
  return keys.filter(
    ({ condition }) =>
      conditionNamesKey(condition, mention.key) &&
      (values.length === 0 || values.some((value) => conditionAcceptsValue(condition, mention.key, value))),
  );
}
