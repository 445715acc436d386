import { existsSync } from 'node:fs';
import { type AnnotationMap, annotationMapsIn } from '../../manifests/nested/maps.ts';
import { mediateMap, mediatePatchMap } from '../../manifests/nested/mediate.ts';
import { describeRoute } from '../../manifests/nested/route.ts';
import { enclosingOf, isInPatch, isOwnMap, standInFor } from '../../manifests/nested/stand-in.ts';
import { mediatePatch } from '../../manifests/patches/patches.ts';
import { withQuoting } from '../../manifests/patches/unquoted.ts';
import type { SourceDocument } from '../../manifests/read/documents.ts';
import type { ManifestFile } from '../../manifests/read/files.ts';
import { type Manifest, manifestRef } from '../../manifests/read/manifest.ts';
import { type ManifestPaths, ManifestReader, type ParsedFile } from '../../manifests/read/reader.ts';
import { hasEncryptedMetadata } from '../../manifests/read/sops.ts';
import { typeName } from '../../model/object.ts';
import { Tally } from '../../model/tally.ts';
import type { CompiledRule, EditedRow } from '../../rules/compiled.ts';
import type { Candidate, PartialObjectEvaluator } from '../../rules/evaluator.ts';
import { fileIdentity, type NumberedRef, OCCURRENCE } from '../../rules/table/origin.ts';
import { countWithNoun, listFirstFew } from '../../text/wording.ts';
import type { Notice } from '../../util/errors.ts';
import { groupBy } from '../../util/group-by.ts';
import { isNamespace } from '../cluster/namespace-cache.ts';
import { EditedRowTracker } from '../edited-rows.ts';
import { type CommandScope, hasDifferentValues, type Source, type SourceItem } from '../source.ts';
import { isIn, isTarget, withinTest } from './manifest-scope.ts';

const encrypted = {
  message: 'SOPS has encrypted its annotations, labels or kind, so their values cannot be matched',
  hints: ['To search it, pipe sops decrypt to -f - --local.'],
};

/** Where a manifest is written or, in a nested search, one annotation map. */
export type ManifestTarget = { file: ParsedFile; document: ParsedFile['documents'][number] } & (
  | { manifest: Manifest; map?: undefined }
  | { manifest?: Manifest; map: AnnotationMap }
);

export interface ManifestSearch extends ManifestPaths {
  commandScope: CommandScope;
  inherits: boolean;
  /** Whether to hand over each annotation map, in place of each object. */
  nested: boolean;
  isVerbose: boolean;
  /** Gets each file that holds an object or was named, whether or not anything in it matches. */
  onFile: (file: ParsedFile) => void;
  /** Gets every file that was read. One that does not parse has its text and no documents. */
  onText?: (file: ParsedFile) => Promise<void>;
  /** Whether `onText` also gets the templates that `-f` does not take for manifests. */
  readsTemplates?: boolean;
}

/** The objects in files. */
export function manifestSource(search: ManifestSearch): Source<ManifestTarget> & { unreadable: () => number } {
  const { targets, allNamespaces, ignoreNotFound } = search.commandScope;
  const namespace = allNamespaces ? undefined : search.commandScope.namespace;
  const reader = new ManifestReader(search, search.onText);
  const tally = new Tally();
  const unfound = new Set(targets);
  let namespaces: Map<string, Candidate[]> | undefined;
  const seen = { objects: 0, otherFiles: 0, otherDocuments: 0 };

  const editedRows = new EditedRowTracker(search.commandScope);
  const filesRead = new Set<string>();

  /** `occurrences` counts the objects and maps that the file has had so far. */
  function sightingOf(
    writeTarget: ManifestTarget,
    occurrences: Map<string, number>,
  ): (SourceItem<ManifestTarget> & Candidate) | [] {
    const { manifest, map, file } = writeTarget;
    const object = map ? standInFor(map, manifest) : writeTarget.manifest.object;
    const ref: NumberedRef = { ...manifestRef(object, file.path), path: map && describeRoute(map.route) };
    const id = `${typeName(ref)} ${ref.namespace} ${ref.name} ${ref.path}`;
    const occurrence = (occurrences.get(id) ?? 0) + 1;
    occurrences.set(id, occurrence);
    if (occurrence > 1) ref[OCCURRENCE] = occurrence;
    const isInRuleScope = withinTest(ref, namespace);
    editedRows.see({ ref, object, matchesFieldSelector: true, isInRuleScope });
    if (hasEncryptedMetadata(object)) tally.add(ref, encrypted);
    const fitting = targets.filter((target) => isTarget(target, ref));
    if (!isIn(namespace, ref) || (targets.length > 0 && fitting.length === 0)) return [];
    for (const target of fitting) unfound.delete(target);

    const mediate = mediatorOf(writeTarget, (notice) => tally.add(ref, notice));
    const namespaceLookup = namespaces?.get(ref.namespace ?? '');
    return {
      is: 'present',
      ref,
      object,
      matchesFieldSelector: true,
      isInRuleScope,
      mediate,
      writeTarget,
      namespaceLookup,
    };
  }

  /** Whether the command line takes in a row's place. A file that is gone counts as searched. */
  function wasSearched(row: EditedRow): boolean {
    if (namespace && row.namespace && row.namespace !== namespace) return false;
    return row.file === undefined || filesRead.has(fileIdentity(row.file)) || !existsSync(row.file);
  }

  function homesIn(file: ParsedFile): ManifestTarget[] {
    return file.documents.flatMap((document): ManifestTarget[] => {
      const { source, manifests } = document;
      if (!search.nested) return manifests.map((manifest) => ({ file, document, manifest }));
      return annotationMapsIn(source).map((map) => ({ file, document, map, manifest: enclosingOf(map, manifests) }));
    });
  }

  /** A Namespace may come after its objects, so a run that inherits reads every file first. */
  async function readAhead(): Promise<(ParsedFile & ManifestFile)[]> {
    const files = [];
    for await (const file of reader.read()) files.push(file);
    const subjects = files.flatMap(({ path, documents }) =>
      documents
        .flatMap(({ manifests }) => manifests.filter(({ object }) => isNamespace(object)))
        .map(({ object }): Candidate => {
          const ref = manifestRef(object, path);
          const matchesFieldSelector = targets.length === 0 || targets.some((target) => isTarget(target, ref));
          return { ref, object, matchesFieldSelector, isInRuleScope: withinTest(ref, namespace) };
        }),
    );
    namespaces = groupBy(subjects, ({ ref }) => ref.name);
    return files;
  }

  function count({ documents }: ParsedFile, homes: ManifestTarget[]): void {
    seen.objects += homes.length;
    if (homes.length === 0) seen.otherFiles++;
    else seen.otherDocuments += documents.filter(({ source, manifests }) => isOther(source, manifests)).length;
  }

  return {
    unreadable: () => reader.problems.length,
    async search(take) {
      for await (const file of search.inherits ? await readAhead() : reader.read()) {
        const homes = homesIn(file);
        count(file, homes);
        const holdsObjects = file.documents.some(({ manifests }) => manifests.length > 0);
        if (file.direct || holdsObjects) search.onFile(file);
        filesRead.add(file.realPath);
        const occurrences = new Map<string, number>();
        await take(homes.flatMap((writeTarget) => sightingOf(writeTarget, occurrences)));
      }
      if (search.readsTemplates) await reader.readTemplates();
      const missing = (isNamed: boolean) => [...unfound].filter(({ name }) => (name !== undefined) === isNamed);
      const absent = missing(true).map(({ type, name }) => ({
        message: `${type} "${name}" is in none of the manifests`,
      }));
      return {
        searched: describeSearch(search, reader.caches, seen),
        problems: [...reader.problems, ...(ignoreNotFound ? [] : absent), ...editedRows.problems(wasSearched)],
        warnings: [
          ...reader.warnings(search.isVerbose),
          ...tally.notices(),
          ...(ignoreNotFound ? absent : []),
          ...missing(false).map(({ type }) => ({ message: `no manifest has the type "${type}"` })),
        ],
        arrange(matches, refOf) {
          const refs = matches.map(refOf);
          const namespaces = hasDifferentValues(refs.flatMap((ref) => ref.namespace ?? []));
          return {
            matches,
            variesBy: { namespaces, kinds: targets.length === 0 || hasDifferentValues(refs.map(typeName)) },
          };
        },
      };
    },
  };
}

/** A whole object whose values are all strings needs none. */
function mediatorOf(
  { manifest, map }: ManifestTarget,
  warn: (notice: Notice) => void,
): PartialObjectEvaluator | undefined {
  const mayQuote = manifest && manifest.unquoted.length > 0 && (!map || isOwnMap(map, manifest));
  if (!map && !manifest?.isPatch && !mayQuote) return undefined;
  return (rule, object, decideOn) => {
    const mediate = map ? (isInPatch(map, manifest) ? mediatePatchMap : mediateMap) : manifest?.isPatch && mediatePatch;
    const decision = mediate
      ? mediate(rule.namesMap ? asSelecting(rule, !!map) : rule, object, decideOn, warn)
      : decideOn(object);
    return decision && mayQuote
      ? withQuoting(decision, { ...manifest, object }, rule.edits, rule.selection.field)
      : decision;
  };
}

/**
 * A nested map needs a condition on a key, and a patch needs --overwrite, because the user may not have meant them.
 * A row that names the map leaves no such doubt.
 */
function asSelecting(rule: CompiledRule, isNested: boolean): CompiledRule {
  const anyKey = { pattern: '*', negated: false, accepts: () => true, values: [] };
  const conditions = [...rule.selection.conditions, ...(isNested ? [anyKey] : [])];
  return { ...rule, overwrite: true, selection: { ...rule.selection, conditions } };
}

function isOther(source: SourceDocument, manifests: Manifest[]): boolean {
  return source.value !== null && manifests.length === 0;
}

function describeSearch(
  { paths, nested }: ManifestSearch,
  caches: string[],
  seen: { objects: number; otherFiles: number; otherDocuments: number },
): string {
  const places = paths.map((path) => (path === '-' ? 'standard input' : path)).join(', ');
  const others = [
    ...(seen.otherFiles > 0 ? [countWithNoun(seen.otherFiles, 'file')] : []),
    ...(seen.otherDocuments > 0 ? [countWithNoun(seen.otherDocuments, 'document')] : []),
  ];
  const leftAlone =
    others.length > 0 && !nested ? `; ${others.join(' and ')} with no Kubernetes object left alone` : '';
  const passed = caches.length > 0 ? `; caches not read: ${listFirstFew(caches, 3)}` : '';
  return `${countWithNoun(seen.objects, nested ? 'annotation map' : 'object')} (in ${places}${leftAlone}${passed})`;
}
