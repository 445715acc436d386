import { editFile } from '../manifests/edit/edit-file.ts';
import { DELETION } from '../manifests/edit/scalars.ts';
import { editMaps, type MapEdit } from '../manifests/nested/edit-maps.ts';
import { Locator, routeToKey } from '../manifests/nested/locate.ts';
import type { AnnotationMap } from '../manifests/nested/maps.ts';
import { isOwnMap } from '../manifests/nested/stand-in.ts';
import { parseDocuments, type SourceDocument } from '../manifests/read/documents.ts';
import { keyPosition, lineFinder } from '../manifests/read/lines.ts';
import { type Manifest, manifestsIn } from '../manifests/read/manifest.ts';
import { valueAtPath } from '../manifests/read/paths.ts';
import type { ParsedFile } from '../manifests/read/reader.ts';
import { BREAKS_SEAL, breaksSeal, sealOf } from '../manifests/read/sops.ts';
import { fieldKeyPath, withChanges } from '../model/change.ts';
import type { Outcome } from '../model/decision.ts';
import type { KubeObject } from '../model/object.ts';
import { type PlanItem, pendingItems } from '../plan/plan.ts';
import type { ManifestTarget } from '../sources/manifests/manifest-source.ts';

/** A file after the edits that can be made, with an outcome for each item. */
interface Redraft {
  text: string;
  /** Every object as edited, matched or not, if they were asked for. */
  objects: KubeObject[];
  outcomes: Outcome[];
}

interface Keeps {
  keepsText: boolean;
  keepsObjects: boolean;
}

export function draftObjects(
  file: ParsedFile,
  items: PlanItem<ManifestTarget>[],
  writeTargetOf: (item: PlanItem<ManifestTarget>) => ManifestTarget,
  { keepsText, keepsObjects }: Keeps,
): Redraft {
  const edits = new Map(
    pendingItems(items).map(({ writeTarget, outcome }) => [writeTarget.manifest as Manifest, outcome.changes]),
  );
  const { text, failures } = editFile(file, edits, keepsText);
  const lineAt = lineFinder(file.text);
  const edited = (one: Manifest) => withChanges(one.object, (!failures.has(one) && edits.get(one)) || []);
  return {
    text,
    objects: keepsObjects ? manifestsOf(file).map(edited) : [],
    outcomes: items.map((item) => {
      const {
        document: { source },
        manifest,
      } = writeTargetOf(item) as ManifestTarget & { manifest: Manifest };
      const line = lineAt(source.offset + positionOf(source, manifest, item.outcome));
      return failedFor(failures.get(manifest), { ...item.outcome, ref: { ...item.outcome.ref, line } });
    }),
  };
}

export function draftMaps(
  file: ParsedFile,
  items: PlanItem<ManifestTarget>[],
  writeTargetOf: (item: PlanItem<ManifestTarget>) => ManifestTarget,
  { keepsObjects }: Keeps,
): Redraft {
  const locator = new Locator(file.text);
  const failures = new Map<AnnotationMap, string>();
  const seal = sealOf(file.documents.map(({ source }) => source));
  const edits = pendingItems(items).flatMap(({ writeTarget, outcome: { changes } }): MapEdit | [] => {
    const map = writeTarget.map as AnnotationMap;
    if (seal && breaksSeal(seal, changes, ({ key }) => [...(map.route[0] ?? []), key])) failures.set(map, BREAKS_SEAL);
    const isOwn = isOwnMap(map, writeTarget.manifest);
    return failures.has(map) ? [] : { source: writeTarget.document.source, map, route: map.route, changes, isOwn };
  });
  const text = editMaps(file.text, locator, edits, failures);

  const after = keepsObjects ? parseDocuments(text, file.path).flatMap(manifestsIn) : [];
  const objects = new Map(manifestsOf(file).map((manifest, index) => [manifest, after[index]?.object]));
  const outcomes = items.map((item) => {
    const { document, manifest, map } = writeTargetOf(item) as ManifestTarget & { map: AnnotationMap };
    const { ref, changes, annotations } = item.outcome;
    const touched = new Set([
      ...changes.map(({ key }) => key),
      ...(changes.length > 0 ? [] : Object.keys(annotations)),
    ]);
    const first = Object.keys(map.entries).find((key) => touched.has(key));
    return failedFor(failures.get(map), {
      ...item.outcome,
      ref: { ...ref, line: locator.lineOf(document.source, routeToKey(map, first)) },
      changes: changes.map((change) => ({ ...change, from: shown(change.from), to: shown(change.to) })),
      annotations: Object.fromEntries(Object.entries(annotations).map(([key, value]) => [key, shown(value)])),
      object: manifest && objects.get(manifest),
    });
  });
  return { text, objects: after.map(({ object }) => object), outcomes };
}

/** Of a key that is edited or was asked about, or else of the nearest map above it. */
function positionOf(source: SourceDocument, { object, path }: Manifest, { changes, annotations }: Outcome): number {
  const change = changes.find(({ from }) => from !== null) ?? changes[0];
  const slot = change
    ? fieldKeyPath(object.kind, change)
    : ['metadata', 'annotations', ...Object.keys(annotations).slice(0, 1)];
  for (let depth = slot.length; depth > 0; depth--) {
    const position = keyPosition(source, [...path, ...slot.slice(0, depth)]);
    if (position !== undefined) return position;
  }
  return source.outline.spans.get(valueAtPath(source.value, path))?.start ?? 0;
}

function manifestsOf({ documents }: ParsedFile): Manifest[] {
  return documents.flatMap(({ manifests }) => manifests);
}

function failedFor(reason: string | undefined, outcome: Outcome): Outcome {
  return reason ? { ...outcome, result: 'failed', reason } : outcome;
}

function shown<Value extends string | null>(value: Value): Value | string {
  return value === DELETION ? 'null' : value;
}
