import type { BuildOutput, BuiltObject } from '../../builds/build.ts';
import { manifestRef } from '../../manifests/read/manifest.ts';
import { hasEncryptedMetadata } from '../../manifests/read/sops.ts';
import { warning } from '../../model/diagnostics/diagnostic.ts';
import type { ObjectRef } from '../../model/object.ts';
import type { EditedRow } from '../../rules/compiled-rule.ts';
import type { Candidate } from '../../rules/evaluator.ts';
import { mapCandidates } from '../../rules/nested-evaluator.ts';
import { canonicalFilePath, numberRepeat } from '../../rules/table/origin.ts';
import { countWithNoun, listFirstFew } from '../../text/wording.ts';
import { groupBy } from '../../util/group-by.ts';
import { isNamespaceKind } from '../cluster/namespace-cache.ts';
import { EditedRowTracker } from '../edited-rows.ts';
import {
  keepOrderOfMatches,
  matchesResourceArguments,
  ruleScopeTestFor,
  unmatchedArgumentDiagnostic,
} from '../manifests/manifest-scope.ts';
import type { ManifestNamespaceMatcher } from '../manifests/namespace-manifests.ts';
import { type CommandScope, namespaceOfCommand, type Source } from '../source.ts';

type BuiltItem = Candidate & { is: 'present'; writeTarget: BuiltObject };

/** A source that yields the objects that builds have printed, one build at a time. */
export function buildSource(
  outputs: BuildOutput[],
  commandScope: CommandScope,
  skippedCaches: string[],
  namespaceMatcher: ManifestNamespaceMatcher,
): Source<BuiltObject> {
  const { targets: resourceArguments, ignoreNotFound } = commandScope;
  const namespace = namespaceOfCommand(commandScope);
  const matchesCommand = (ref: ObjectRef) =>
    matchesResourceArguments(resourceArguments, ref) && (!namespace || ref.namespace === namespace);

  function itemsOf({ build, objects }: BuildOutput): BuiltItem[] {
    const occurrences = new Map<string, number>();
    return objects.map((writeTarget) => {
      const { object } = writeTarget;
      const ref = numberRepeat({ ...manifestRef(object), build: build.name }, occurrences);
      const isInScope = ruleScopeTestFor(ref, namespace);
      const isInRuleScope: Candidate['isInRuleScope'] = (scope) =>
        isInScope(scope) && (!scope.namespaces || ref.namespace !== undefined);
      return { is: 'present', ref, object, writeTarget, isInRuleScope, matchesFieldSelector: matchesCommand(ref) };
    });
  }

  function wasSearched(row: EditedRow): boolean {
    if (namespace && row.namespace !== undefined && row.namespace !== namespace) return false;
    const rowBuild = row.build && canonicalFilePath(row.build);
    return !rowBuild || outputs.some(({ build }) => canonicalFilePath(build.name) === rowBuild);
  }

  return {
    async search(onPage) {
      const pages = outputs.map(itemsOf);
      const items = pages.flat();
      addNamespaceLookups(pages);
      const editedRows = new EditedRowTracker(commandScope);
      for (const item of items) {
        editedRows.markFound(item);
        if (editedRows.hasNestedSheet)
          for (const { mapCandidate } of mapCandidates(item)) editedRows.markFound(mapCandidate);
        // This comes last, because the object of a row is not missing if a namespace selector leaves it out.
        namespaceMatcher.narrowScope(item);
      }
      // An object that `-n` leaves out for its missing namespace is not selected, but an advisor counts it.
      const isYielded = ({ ref }: BuiltItem) => matchesCommand({ ...ref, namespace: ref.namespace ?? namespace });
      for (const page of pages) await onPage(page.filter(isYielded));

      const found = items.filter(({ matchesFieldSelector }) => matchesFieldSelector);
      const unmatched = resourceArguments.filter(
        (one) => !found.some(({ ref }) => matchesResourceArguments([one], ref)),
      );
      const encrypted = items.filter(({ object }) => hasEncryptedMetadata(object));
      return {
        searched: describeSearch(outputs, skippedCaches),
        diagnostics: [
          ...encrypted.map(({ ref }) => warning('sops-encrypted-metadata', {}, { objects: [ref] })),
          ...unmatched.map((argument) => unmatchedArgumentDiagnostic(argument, ignoreNotFound)),
          ...namespaceMatcher.checkSelectors(items.filter(({ object }) => isNamespaceKind(object))),
          ...editedRows.diagnostics(wasSearched),
        ],
        sortMatches: keepOrderOfMatches(resourceArguments),
      };
    },
  };
}

/**
 * For `--inherit` and namespace selectors, an object gets the Namespace of its own build. Many repositories keep their Namespaces in a build of
 * their own, so without one it gets those of the other builds, which must then agree.
 */
function addNamespaceLookups(pages: BuiltItem[][]): void {
  const namespacesIn = (items: BuiltItem[]) =>
    groupBy(
      items.filter(({ object }) => isNamespaceKind(object)),
      ({ ref }): string | undefined => ref.name,
    );
  const inAllBuilds = namespacesIn(pages.flat());
  for (const page of pages) {
    const inOwnBuild = namespacesIn(page);
    for (const item of page) {
      item.namespaceLookup = inOwnBuild.get(item.ref.namespace) ?? inAllBuilds.get(item.ref.namespace);
    }
  }
}

function describeSearch(outputs: BuildOutput[], skippedCaches: string[]): string {
  const count = outputs.reduce((sum, { objects }) => sum + objects.length, 0);
  const otherCount = outputs.reduce((sum, { otherDocumentCount }) => sum + otherDocumentCount, 0);
  const notes = [`in ${outputs.length === 1 ? `the build ${outputs[0]?.build.name}` : `${outputs.length} builds`}`];
  if (otherCount > 0) notes.push(`${countWithNoun(otherCount, 'document')} with no Kubernetes object left alone`);
  if (skippedCaches.length > 0) notes.push(`caches not read: ${listFirstFew(skippedCaches, 3)}`);
  return `${countWithNoun(count, 'object')} (${notes.join('; ')})`;
}
