import { isDeepStrictEqual } from 'node:util';
import { YamlError } from '../../formats/yaml.ts';
import type { Change } from '../../model/change.ts';
import { isRecord } from '../../model/object.ts';
import { RunError } from '../../util/errors.ts';
import { groupBy } from '../../util/group-by.ts';
import { type PieceEdit, pieceAround, valueAfter } from '../edit/piece.ts';
import { type EditContext, editContextOf } from '../edit/rewrite.ts';
import { applySplices, type Splice, shifted } from '../edit/text.ts';
import type { SourceDocument } from '../read/documents.ts';
import { Revision, valueAtPath, type YamlPath } from '../read/paths.ts';
import type { Locator } from './locate.ts';
import { type Amendment, amendMap } from './map-edit.ts';
import type { AnnotationMap } from './maps.ts';
import { amendOperation } from './operation-edit.ts';
import type { Route } from './route.ts';
import { amendString } from './string-edit.ts';

export interface MapEdit {
  source: SourceDocument;
  map: AnnotationMap;
  /** From `source`, which may be a document in a string. */
  route: Route;
  changes: Change[];
  /** Whether it is an object's own, where kubectl takes only strings. */
  isOwn: boolean;
}

type Part = Amendment & PieceEdit & { maps: AnnotationMap[] };

const SHARED =
  'an anchor shares it with a place that is not edited in the same way; select every use, or write the alias out first';
const UNFORESEEN = 'its YAML cannot be edited without changing more than was asked; edit it by hand';
/** By convention, such a top-level key is there only to hold the map that it anchors. */
const HOLDER = /^(x-|[._])/;

/** A text with its maps edited. `failures` gets the reason for each that cannot be. */
export function editMaps(
  text: string,
  locator: Locator,
  edits: MapEdit[],
  failures: Map<AnnotationMap, string>,
): string {
  const splices = [...groupBy(edits, ({ source }) => source)].map(([source, own]) => ({
    start: source.offset,
    end: source.offset + source.text.length,
    text: editDocument(source, locator, own, failures),
  }));
  return applySplices(text, splices);
}

function editDocument(
  source: SourceDocument,
  locator: Locator,
  edits: MapEdit[],
  failures: Map<AnnotationMap, string>,
): string {
  const parts = partsOf(source, locator, edits, failures);
  const whole = readBack(source, parts);
  if (whole !== undefined) return whole;

  // Uses of one anchor have the same splices, and stand or fall together.
  const groups = [...groupBy(parts, ({ splices }) => splices[0]?.start).values()];
  const sound = groups.filter((group) => readBack(source, group) !== undefined).flat();
  const text = readBack(source, sound);
  const reason =
    source.outline.hasAnchors && locator.treeOf(source, pieceAround(source, [])).shared.size > 0 ? SHARED : UNFORESEEN;
  for (const part of parts.filter((one) => text === undefined || !sound.includes(one))) {
    for (const map of part.maps) if (!failures.has(map)) failures.set(map, reason);
  }
  return text ?? source.text;
}

function partsOf(
  source: SourceDocument,
  locator: Locator,
  edits: MapEdit[],
  failures: Map<AnnotationMap, string>,
): Part[] {
  const { value } = source;

  function amend([first, ...others]: [MapEdit, ...MapEdit[]], scene: EditContext): Amendment {
    const { map, route, changes, isOwn } = first;
    const path = route[0] as YamlPath;
    if (route.length === 1) {
      return map.pointer
        ? amendOperation(scene, value, path, map.pointer, changes)
        : amendMap(scene, value, path, changes, isOwn);
    }
    const text = valueAtPath(value, path) as string;
    const inner = locator.within(text);
    const within = [first, ...others].map((edit) => {
      const [, [index, ...rest] = [], ...deeper] = edit.route;
      return { ...edit, source: inner.documents[index as number] as SourceDocument, route: [rest, ...deeper] };
    });
    return amendString(scene, path, text, inner.unmask(editMaps(inner.text, inner.locator, within, failures)));
  }

  const byPlace = groupBy(edits, (edit) => (edit.route.length === 1 ? edit : JSON.stringify(edit.route[0])));
  return [...byPlace.values()].flatMap((group) => {
    const maps = group.map(({ map }) => map);
    try {
      // From the parent on, since a map that is emptied may go with its key.
      const piece = pieceAround(source, group[0]?.route[0]?.slice(0, -1) ?? []);
      // Sharing is no obstacle here. The read-back tells whether every use was meant.
      const scene = editContextOf({ ...locator.treeOf(source, piece), shared: new Set() }, []);
      const { splices, revise } = amend(group as [MapEdit], scene);
      return { piece, splices: shifted(splices, scene.offset), revise, maps };
    } catch (error) {
      if (!(error instanceof RunError)) throw error;
      for (const map of maps) failures.set(map, error.message);
      return [];
    }
  });
}

/** The edited text, if a second parser reads exactly what was intended in it. */
function readBack(source: SourceDocument, parts: Part[]): string | undefined {
  if (parts.length === 0) return source.text;
  const seen = new Set<string>();
  const isNew = (splice: Splice) => seen.size < seen.add(JSON.stringify(splice)).size;
  const edits = parts.map(({ piece, splices }) => ({ piece, splices: splices.filter(isNew) }));
  const edited = applySplices(
    source.text,
    edits.flatMap(({ splices }) => splices),
  );
  const revision = new Revision(source.value);
  for (const { revise } of parts) revise(revision);
  try {
    const [expected, found] = [revision.finish(), valueAfter(source, edits)];
    return isDeepStrictEqual(withoutHolders(found, source), withoutHolders(expected, source)) ? edited : undefined;
  } catch (error) {
    if (error instanceof YamlError) return undefined;
    throw error;
  }
}

function withoutHolders(value: unknown, { outline, text }: SourceDocument): unknown {
  if (!outline.hasAnchors || !isRecord(value)) return value;
  const anchoring = new Set(Array.from(text.matchAll(/^([^\s:]+):[ \t]+&/gm), ([, key]) => key));
  const isHolder = (key: string, child: unknown) =>
    HOLDER.test(key) && anchoring.has(key) && isRecord(child) && !Object.values(child).some(isRecord);
  return Object.fromEntries(Object.entries(value).filter(([key, child]) => !isHolder(key, child)));
}
