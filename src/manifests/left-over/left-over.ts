import { type Field, fieldPath, readField } from '../../model/field.ts';
import { patternMatchesKey } from '../../model/keys.ts';
import type { KubeObject } from '../../model/object.ts';
import type { KeyCondition } from '../../select/match.ts';
import { pauseForSignals } from '../../select/regex-guard.ts';
import { Locator } from '../nested/locate.ts';
import { enclosingOf } from '../nested/stand-in.ts';
import { parseDocuments } from '../read/documents.ts';
import { type Manifest, manifestsIn } from '../read/manifest.ts';
import type { ParsedFile } from '../read/reader.ts';
import { type Use, usesInDocument, usesInTemplate } from './in-document.ts';
import { KeyFinder, type Mention } from './mentions.ts';

/** A key that a rule selects by, and the map of an object in which the rule looks for it. */
export interface WantedKey {
  condition: KeyCondition;
  field: Field;
}

export interface KeySearch {
  wantedKeys: WantedKey[];
  nested: boolean;
  /** Those of the rules that take in this object or, without one, what is outside any object. */
  wantedKeysFor: (object: KubeObject | undefined, file: string) => WantedKey[];
}

export interface LeftOver {
  file: string;
  line: number;
  /** `outside` is a map in no object, in a run that asks something of the object. */
  is: Use['is'] | 'outside';
}

/** For each document, the quests of each of its objects. */
type Scopes = (WantedKey[][] | undefined)[];

/** Finds where a key that was asked for is written and the run does not look. */
export class LeftOvers {
  readonly #hunt: KeySearch;
  readonly #finder: KeyFinder;
  readonly #files = new Map<string, { found: LeftOver[]; scopes: Scopes }>();

  constructor(hunt: KeySearch) {
    this.#hunt = hunt;
    this.#finder = new KeyFinder(hunt.wantedKeys.map(({ condition }) => condition.pattern));
  }

  async see(file: ParsedFile): Promise<void> {
    if (!this.#finder.mayBeIn(file.text)) return;
    await pauseForSignals();
    const scopes: Scopes = [];
    const found = this.#search(file, scopes);
    if (found.length > 0) this.#files.set(file.path, { found, scopes });
  }

  /** `rewritten` has the new text of the files that the run has changed, in which lines may have moved. */
  async list(rewritten: Map<string, string>): Promise<LeftOver[]> {
    for (const [path, text] of rewritten) {
      const known = this.#files.get(path);
      if (!known) continue;
      await pauseForSignals();
      const documents = parseDocuments(text, path).map((source) => ({ source, manifests: manifestsIn(source) }));
      known.found = this.#search({ path, text, documents }, known.scopes);
    }
    return [...this.#files.values()].flatMap(({ found }) => found);
  }

  /** The scopes of the first search hold for the second, since an edit may change the label that selected an object. */
  #search({ path: file, text, documents }: ParsedFile, scopes: Scopes): LeftOver[] {
    const { wantedKeys: quests, wantedKeysFor: questsFor } = this.#hunt;
    const locator = new Locator(text);
    const at = (position: number, is: LeftOver['is']) => ({ file, line: locator.lineAt(position), is });
    if (documents.length === 0) {
      const uses = usesInTemplate(text, this.#finder.mentionsIn(text));
      return uses.filter((use) => quests.some(wants(use))).map(({ mention, is }) => at(mention.start, is));
    }

    return documents.flatMap(({ source, manifests }, index) => {
      const mentions = this.#finder.mentionsIn(source.text);
      if (mentions.length === 0 || this.#areAllOwn(mentions, source.text, manifests)) return [];
      scopes[index] ??= manifests.map(({ object }) => questsFor(object, file));
      const scopeOf = new Map(manifests.map((manifest, place) => [manifest, scopes[index]?.[place]]));
      const uses = usesInDocument(source, mentions);
      const inMaps = new Set(uses.filter(({ is }) => is === 'map').map(({ mention }) => mention));
      return uses.flatMap((use) => {
        // What an anchor holds for a map elsewhere is judged as that map.
        if (use.is !== 'map' && inMaps.has(use.mention)) return [];
        const manifest = enclosingOf({ route: use.route, entries: {} }, manifests);
        const wanting = ((manifest && scopeOf.get(manifest)) ?? quests).filter(wants(use));
        const is = wanting.length > 0 && this.#whyLeft(use, wanting, manifest, file);
        return is ? at(source.offset + use.mention.start, is) : [];
      });
    });
  }

  #whyLeft(use: Use, wanting: WantedKey[], manifest: Manifest | undefined, file: string): LeftOver['is'] | undefined {
    if (use.is !== 'map') return use.is;
    if (!manifest && !this.#hunt.wantedKeysFor(undefined, file).some(wants(use))) return 'outside';
    if (this.#hunt.nested) return undefined;
    const isSearched = ({ field }: WantedKey) =>
      manifest && use.route.join() === [...manifest.path, ...fieldPath(manifest.object.kind, field)].join();
    return wanting.some(isSearched) ? undefined : 'map';
  }

  /** The usual case, which needs no second parse: each mention is one of an object's own annotations. */
  #areAllOwn(mentions: Mention[], text: string, manifests: Manifest[]): boolean {
    if (this.#hunt.wantedKeys.some(({ field }) => field !== 'annotations') || /[\s[,]\*[\w-]/.test(text)) return false;
    const keys = new Set(mentions.map(({ key }) => key));
    const own = manifests.flatMap(({ object }) => Object.keys(readField(object, 'annotations')));
    return own.filter((key) => keys.has(key)).length === mentions.length;
  }
}

function wants({ mention, values }: Use): (quest: WantedKey) => boolean {
  return ({ condition: { pattern, accepts } }) =>
    patternMatchesKey(pattern, mention.key) && (values.length === 0 || values.some((value) => accepts(value)));
}
