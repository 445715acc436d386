import { existsSync } from 'node:fs';
import { describeNestedPath } from '../../manifests/nested/nested-path.ts';
import { manifestRef } from '../../manifests/read/manifest.ts';
import {
  ManifestReader,
  type ManifestReadOptions,
  type ParsedFile,
  type ReadFile,
} from '../../manifests/read/reader.ts';
import { hasEncryptedMetadata } from '../../manifests/read/sops.ts';
import { type Diagnostic, warning } from '../../model/diagnostics/diagnostic.ts';
import type { ObjectRef } from '../../model/object.ts';
import type { CompiledRule, EditedRow, RuleScope } from '../../rules/compiled-rule.ts';
import type { Candidate } from '../../rules/evaluator.ts';
import { canonicalFilePath, numberRepeat } from '../../rules/table/origin.ts';
import { countWithNoun, listFirstFew } from '../../text/wording.ts';
import { groupBy } from '../../util/group-by.ts';
import { isNamespaceKind } from '../cluster/namespace-cache.ts';
import { EditedRowTracker } from '../edited-rows.ts';
import { type CommandScope, namespaceOfCommand, type Source, type SourceItem } from '../source.ts';
import {
  keepOrderOfMatches,
  matchesNamespace,
  matchesResourceArgument,
  matchesResourceArguments,
  ruleScopeTestFor,
  unmatchedArgumentDiagnostic,
} from './manifest-scope.ts';
import { contentOfManifest, contentOfTarget, type ManifestTarget, writeTargetsIn } from './manifest-target.ts';
import type { ManifestNamespaceMatcher } from './namespace-manifests.ts';
import { addLines } from './target-lines.ts';

export interface ManifestSearch extends ManifestReadOptions {
  commandScope: CommandScope;
  /** True if a rule inherits annotations from Namespaces, or selects by their labels. */
  readsNamespaces: boolean;
  namespaceMatcher: ManifestNamespaceMatcher;
  rules: Pick<CompiledRule, 'nested'>[];
  /** True if any rule is nested. Each match is then named by the path of its map. */
  nested: boolean;
  /** Whether the source also yields the text files that are not manifests, such as `_helpers.tpl` and `main.tf`. */
  readsOtherFiles?: boolean;
}

interface ManifestSource extends Source<ManifestTarget> {
  reader: ManifestReader;
  /** False if the manifests show that the rule's namespace selector leaves the object out. For use during the search. */
  mayMatchNamespaceSelector: (scope: RuleScope, ref: ObjectRef) => boolean;
}

interface SearchCounts {
  writeTargets: number;
  filesWithoutObjects: number;
  documentsWithoutObjects: number;
}

/** A source that yields the objects in manifest files, one file at a time. */
export function manifestSource(search: ManifestSearch): ManifestSource {
  const { targets: resourceArguments, ignoreNotFound } = search.commandScope;
  const namespace = namespaceOfCommand(search.commandScope);
  const reader = new ManifestReader({ ...search, followsKustomizations: true });
  const editedRows = new EditedRowTracker(search.commandScope);
  const objectWarnings: Diagnostic[] = [];
  const unmatchedArguments = new Set(resourceArguments);
  const realPathsRead = new Set<string>();
  const counts: SearchCounts = { writeTargets: 0, filesWithoutObjects: 0, documentsWithoutObjects: 0 };
  let namespacesByName: Map<string, Candidate[]> | undefined;

  /** Returns no item if the command line's types or namespace exclude the target. */
  function sourceItemFor(
    writeTarget: ManifestTarget,
    occurrences: Map<string, number>,
  ): SourceItem<ManifestTarget> | [] {
    const { object, writtenForm } = contentOfTarget(writeTarget);
    const ref = manifestRef(object, writeTarget.file.path);
    ref.path = search.nested ? describeNestedPath(writeTarget.map.nestedPath) : undefined;
    numberRepeat(ref, occurrences);
    const isInRuleScope = ruleScopeTestFor(ref, namespace);
    editedRows.markFound({ ref, object, matchesFieldSelector: true, isInRuleScope });
    if (hasEncryptedMetadata(object)) {
      objectWarnings.push(addLines(warning('sops-encrypted-metadata', {}, { objects: [ref] }), writeTarget));
    }

    const matchingArguments = resourceArguments.filter((argument) => matchesResourceArgument(argument, ref));
    if (!matchesNamespace(namespace, ref) || (resourceArguments.length > 0 && matchingArguments.length === 0))
      return [];
    for (const argument of matchingArguments) unmatchedArguments.delete(argument);
    const item = {
      is: 'present' as const,
      ref,
      object,
      matchesFieldSelector: true,
      isInRuleScope,
      writtenForm,
      writeTarget,
      namespaceLookup: namespacesByName?.get(ref.namespace ?? ''),
    };
    search.namespaceMatcher.narrowScope(item);
    return item;
  }

  /** Whether the run searched the namespace and the file of a sheet's row. A deleted file counts as searched. */
  function wasSearched(row: EditedRow): boolean {
    if (namespace && row.namespace && row.namespace !== namespace) return false;
    return row.file === undefined || realPathsRead.has(canonicalFilePath(row.file)) || !existsSync(row.file);
  }

  /** A Namespace may come after the objects in it, so a run that needs Namespaces reads every file first. */
  async function readAllAndFindNamespaces(): Promise<ReadFile[]> {
    const files = [];
    for await (const file of reader.read()) files.push(file);
    const namespaces = files.flatMap(({ path, documents }) =>
      documents
        .flatMap(({ manifests }) => manifests.filter(({ object }) => isNamespaceKind(object)))
        .map((manifest): Candidate => {
          const { object, writtenForm } = contentOfManifest(manifest);
          const ref = manifestRef(object, path);
          const matchesFieldSelector = matchesResourceArguments(resourceArguments, ref);
          const candidate = {
            ref,
            object,
            writtenForm,
            matchesFieldSelector,
            isInRuleScope: ruleScopeTestFor(ref, namespace),
          };
          search.namespaceMatcher.narrowScope(candidate);
          return candidate;
        }),
    );
    namespacesByName = groupBy(namespaces, ({ ref }) => ref.name);
    return files;
  }

  return {
    reader,
    addLines,
    mayMatchNamespaceSelector(scope, ref) {
      const match = search.namespaceMatcher.matchOf(scope, {
        ref,
        namespaceLookup: namespacesByName?.get(ref.namespace ?? ''),
      });
      return match !== 'does not match' && match !== 'cluster-scoped';
    },
    async search(onPage) {
      for await (const file of search.readsNamespaces ? await readAllAndFindNamespaces() : reader.read()) {
        const writeTargets = writeTargetsIn(file, search.rules);
        if (!file.isUnreadable) {
          addToCounts(counts, file, writeTargets);
          realPathsRead.add(file.realPath);
        }
        const occurrences = new Map<string, number>();
        await onPage(
          writeTargets.flatMap((writeTarget) => sourceItemFor(writeTarget, occurrences)),
          file,
        );
      }
      if (search.readsOtherFiles) for await (const file of reader.readOtherFiles()) await onPage([], file);
      return {
        searched: describeSearch(search, reader.skippedCacheFolders, counts),
        diagnostics: [
          ...reader.diagnostics,
          ...objectWarnings,
          ...search.namespaceMatcher.checkSelectors([...(namespacesByName?.values() ?? [])].flat()),
          ...[...unmatchedArguments].map((argument) => unmatchedArgumentDiagnostic(argument, ignoreNotFound)),
          ...editedRows.diagnostics(wasSearched),
        ],
        sortMatches: keepOrderOfMatches(resourceArguments),
      };
    },
  };
}

function addToCounts(counts: SearchCounts, { documents }: ParsedFile, writeTargets: ManifestTarget[]): void {
  counts.writeTargets += writeTargets.length;
  if (writeTargets.length === 0) counts.filesWithoutObjects++;
  else {
    const withoutObjects = documents.filter(({ source, manifests }) => source.value !== null && manifests.length === 0);
    counts.documentsWithoutObjects += withoutObjects.length;
  }
}

function describeSearch({ paths, nested }: ManifestSearch, cacheFolders: string[], counts: SearchCounts): string {
  const { writeTargets, filesWithoutObjects, documentsWithoutObjects } = counts;
  const ignored = [
    ...(filesWithoutObjects > 0 ? [countWithNoun(filesWithoutObjects, 'file')] : []),
    ...(documentsWithoutObjects > 0 ? [countWithNoun(documentsWithoutObjects, 'document')] : []),
  ];
  const notes = [`in ${paths.map((path) => (path === '-' ? 'standard input' : path)).join(', ')}`];
  if (ignored.length > 0 && !nested) notes.push(`${ignored.join(' and ')} with no Kubernetes object left alone`);
  if (cacheFolders.length > 0) notes.push(`caches not read: ${listFirstFew(cacheFolders, 3)}`);
  return `${countWithNoun(writeTargets, nested ? 'annotation map' : 'object')} (${notes.join('; ')})`;
}
