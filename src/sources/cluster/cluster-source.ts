import { type Cluster, describeSearchedContexts } from '../../cluster/cluster.ts';
import {
  type Diagnostic,
  diagnostic,
  errorDiagnostic,
  FatalDiagnostics,
  reason,
  warning,
} from '../../model/diagnostics/diagnostic.ts';
import type { EditedRow } from '../../rules/compiled-rule.ts';
import { mapCandidates } from '../../rules/nested-evaluator.ts';
import { countWithNoun } from '../../text/wording.ts';
import { EditedRowTracker } from '../edited-rows.ts';
import type { Source } from '../source.ts';
import { ClusterScan, type ClusterSearchOptions } from './cluster-scan.ts';
import type { ClusterWriteTarget } from './cluster-target.ts';
import { liveObjectOrder } from './compare-objects.ts';
import { summarizeRequests } from './describe-requests.ts';
import { sortClusterMatches } from './sort-matches.ts';

/**
 * Searches all the clusters of a command at the same time.
 * `contextErrors` has one error for each requested context that is not in `clusters` because its kubeconfig entry is invalid.
 */
export function clusterSource(
  clusters: Cluster[],
  contextErrors: Diagnostic[],
  search: ClusterSearchOptions,
): Source<ClusterWriteTarget> {
  return {
    async search(onPage) {
      const editedRows = new EditedRowTracker(search.commandScope);
      const trackAndEmitPage: typeof onPage = (page) => {
        for (const item of page) {
          if (item.is !== 'present') continue;
          editedRows.markFound(item);
          if (editedRows.hasNestedSheet)
            for (const { mapCandidate } of mapCandidates(item)) editedRows.markFound(mapCandidate);
        }
        return onPage(page);
      };
      const scansOrErrors = await Promise.all(
        clusters.map(
          async (cluster) =>
            (await checkConnection(cluster, search)) ?? ClusterScan.run(cluster, search, trackAndEmitPage),
        ),
      );
      const scans = scansOrErrors.filter((result) => result instanceof ClusterScan);
      const connectionErrors = [
        ...contextErrors,
        ...scansOrErrors.flatMap((result) => (result instanceof ClusterScan ? [] : result)),
      ];
      failIfNoClusterHasType(scans, connectionErrors);

      // With a selector, the server leaves out objects that exist, so a row without an object is not an error.
      const hasSelector = Boolean(search.labelSelector || search.fieldSelector);
      const wasSearched = (row: EditedRow) => scans.some((scan) => hasSearchedForRow(scan, row));
      return {
        searched: describeSearch(scans, search, clusters.length + contextErrors.length),
        diagnostics: [
          ...(search.manifestObjects?.diagnostics ?? []),
          ...connectionErrors,
          ...diagnosticsOfScans(scans, search),
          ...(hasSelector ? [] : editedRows.diagnostics(wasSearched)),
          ...checkTableContexts(clusters, search),
          ...checkSomethingWasSearched(scans, search),
        ],
        sortMatches: (matches, refOf) => sortClusterMatches(matches, refOf, scans),
        compareObjects: liveObjectOrder(clusters),
      };
    },
  };
}

async function checkConnection(cluster: Cluster, search: ClusterSearchOptions): Promise<Diagnostic | undefined> {
  const error = await cluster.tryConnect((standIn) => ClusterScan.run(standIn, search, async () => {}));
  if (!error) return undefined;
  return addContextToDiagnostic(
    cluster,
    errorDiagnostic('context-unreachable', { cause: error.message, hints: error.hints }),
  );
}

/** A resource type that none of the clusters has is probably misspelled, so it ends the run. */
function failIfNoClusterHasType(scans: ClusterScan[], connectionErrors: Diagnostic[]): void {
  for (const { typeFinder } of scans) {
    for (const [type, error] of typeFinder.missingRequiredTypes) {
      if (scans.some((scan) => scan.typeFinder.hasType(type))) continue;
      const contexts = scans
        .filter((scan) => scan.typeFinder.missingRequiredTypes.has(type))
        .flatMap(({ cluster }) => cluster.context ?? []);
      // The connection errors are reported too, because a cluster that could not be reached may have the type.
      throw new FatalDiagnostics([{ ...error, contexts }, ...connectionErrors]);
    }
  }
}

/** Describes the search, such as `20 objects (services in namespace shop, with app=web) in context prod`. */
function describeSearch(scans: ClusterScan[], search: ClusterSearchOptions, requestedContextCount: number): string {
  const objectCount = scans.reduce((sum, scan) => sum + scan.objectCount, 0);
  const requests = summarizeRequests(scans.flatMap((scan) => scan.requests));
  const selectors = [search.labelSelector, search.fieldSelector].filter(Boolean).join(',');
  const searchedClusters = scans.map(({ cluster }) => cluster);
  const contexts = describeSearchedContexts(searchedClusters, requestedContextCount);
  return `${countWithNoun(objectCount, 'object')} (${requests}${selectors && `, with ${selectors}`})${contexts}`;
}

/** True if the scan would have found the object of a sheet's row, had that object existed. */
function hasSearchedForRow({ cluster, requests, typeFinder }: ClusterScan, row: EditedRow): boolean {
  if (row.context !== undefined && row.context !== cluster.connection.context) return false;
  return requests.some(
    ({ resource, namespace, name }) =>
      (!namespace || !row.namespace || namespace === row.namespace) &&
      (name === undefined || name === row.name) &&
      (row.types?.some((type) => typeFinder.isNameOf(type, resource)) ?? true),
  );
}

/** Warns if a table has rows for contexts that the run does not search. */
function checkTableContexts(clusters: Cluster[], { ruleScopes }: ClusterSearchOptions): Diagnostic[] {
  const tableContexts = new Set(ruleScopes.flatMap(({ context }) => context ?? []));
  const contexts = [...tableContexts].filter((name) => !clusters.some(({ connection }) => connection.context === name));
  return contexts.length > 0 ? [warning('table-contexts-not-searched', { contexts })] : [];
}

/** It is normal for a namespace selector to match in only some clusters, so --check fails only if nothing was searched. */
function diagnosticsOfScans(scans: ClusterScan[], { isCheck }: ClusterSearchOptions): Diagnostic[] {
  const isEmptyCheck = isCheck && scans.every(({ requests }) => requests.length === 0);
  return scans
    .flatMap(({ cluster, diagnostics }) => diagnostics.map((found) => addContextToDiagnostic(cluster, found)))
    .map((found) => (isEmptyCheck && found.code === 'no-namespace-selected' ? { ...found, severity: 'error' } : found));
}

function checkSomethingWasSearched(scans: ClusterScan[], { isCheck }: ClusterSearchOptions): Diagnostic[] {
  const scansWithoutRules = scans.filter((scan) => scan.hasNoApplicableRule);
  // It is normal for rules to apply to only some contexts, so --check fails only if no cluster was searched at all.
  const severity = isCheck && scansWithoutRules.length === scans.length ? 'error' : 'warning';
  return scansWithoutRules.map(({ cluster }) =>
    addContextToDiagnostic(cluster, diagnostic(severity, reason('nothing-searched', {}))),
  );
}

function addContextToDiagnostic({ context }: Cluster, original: Diagnostic): Diagnostic {
  return context === undefined ? original : { ...original, contexts: [context] };
}
