import { aboutContexts, type Cluster, describeContexts } from '../../cluster/cluster.ts';
import type { EditedRow } from '../../rules/compiled.ts';
import { countWithNoun, listFirstFew } from '../../text/wording.ts';
import { type Notice, RunError } from '../../util/errors.ts';
import { groupBy } from '../../util/group-by.ts';
import { EditedRowTracker } from '../edited-rows.ts';
import type { Source } from '../source.ts';
import { ClusterScan, type ClusterSearch } from './cluster-scan.ts';
import type { ClusterTarget } from './cluster-target.ts';
import { describeScopes } from './list-requests.ts';
import { arrangeLive } from './sort-matches.ts';

const NOTHING_SEARCHED = {
  message: "nothing was searched, as no rule is for the command line's types, namespace and context",
  hints: ['Leave those out, to let each rule look where it says.'],
};

/** The objects of a command's types, names or manifests, in each of its clusters. `broken` are its other contexts. */
export function clusterSource(clusters: Cluster[], broken: Notice[], search: ClusterSearch): Source<ClusterTarget> {
  const { named, labelSelector, fieldSelector } = search;
  return {
    async search(takeBatch) {
      const editedRows = new EditedRowTracker(search.commandScope);
      const take: typeof takeBatch = (batch) => {
        for (const sourceItem of batch) if (sourceItem.is === 'present') editedRows.see(sourceItem);
        return takeBatch(batch);
      };
      const attempts = await Promise.all(
        clusters.map(async (cluster) => (await outageOf(cluster)) ?? ClusterScan.take(cluster, search, take)),
      );
      const surveys = attempts.filter((attempt) => attempt instanceof ClusterScan);
      const outages = [...broken, ...attempts.flatMap((attempt) => (attempt instanceof ClusterScan ? [] : attempt))];
      refuseUnknownTypes(surveys, outages);

      const problems = [...(named?.problems ?? []), ...outages, ...noticesOf(surveys, (one) => one.problems)];
      // With a selector, the server leaves out objects that do exist.
      if (!labelSelector && !fieldSelector) {
        problems.push(...editedRows.problems((row) => surveys.some((survey) => hasSearched(survey, row))));
      }
      const warnings = [...(named?.warnings ?? []), ...noticesOf(surveys, (one) => one.warnings)];
      warnings.push(...otherContexts(clusters, search));
      // Rules may well be for only some of the contexts.
      const isVain = search.isCheck && surveys.every(({ isIdle }) => isIdle);
      (isVain ? problems : warnings).push(...noticesOf(surveys, ({ isIdle }) => (isIdle ? [NOTHING_SEARCHED] : [])));

      const seen = surveys.reduce((sum, one) => sum + one.seen, 0);
      const selectors = [labelSelector, fieldSelector].filter(Boolean).join(',');
      const where = describeScopes(surveys.flatMap(({ scopes }) => scopes));
      const contexts = describeContexts(
        surveys.map(({ cluster }) => cluster),
        clusters.length + broken.length,
      );
      return {
        searched: `${countWithNoun(seen, 'object')} (${where}${selectors && `, with ${selectors}`})${contexts}`,
        problems,
        warnings,
        arrange: (matches, refOf) => arrangeLive(matches, refOf, surveys),
      };
    },
  };
}

function hasSearched({ cluster, scopes, types }: ClusterScan, row: EditedRow): boolean {
  if (row.context !== undefined && row.context !== cluster.connection.context) return false;
  return scopes.some(
    ({ resource, namespace, name }) =>
      (!namespace || !row.namespace || namespace === row.namespace) &&
      (name === undefined || name === row.name) &&
      (row.types?.some((type) => types.names(type, resource)) ?? true),
  );
}

function otherContexts(clusters: Cluster[], { ruleScopes }: ClusterSearch): Notice[] {
  const named = new Set(ruleScopes.flatMap(({ context }) => context ?? []));
  const others = [...named].filter((name) => !clusters.some(({ connection }) => connection.context === name));
  const message = `a table has rows for ${countWithNoun(others.length, 'context that was', 'contexts that were')} not searched: ${listFirstFew(others, 5)}`;
  return others.length > 0 ? [{ message, hints: ['To reach those rows, name their contexts with --contexts.'] }] : [];
}

async function outageOf(cluster: Cluster): Promise<Notice | undefined> {
  const outage = await cluster.outage();
  return outage && cluster.about({ message: `cannot be searched: ${outage.message}`, hints: outage.hints });
}

/** A type that no cluster has is taken for a slip, which stops the run. */
function refuseUnknownTypes(surveys: ClusterScan[], outages: Notice[]): void {
  for (const { types } of surveys) {
    for (const [type, notice] of types.lacking) {
      if (surveys.some((other) => other.types.has(type))) continue;
      const contexts = surveys.flatMap((one) => (one.types.lacking.has(type) ? (one.cluster.context ?? []) : []));
      const { message, hints = [] } = aboutContexts(contexts, notice);
      throw new RunError(message, ...hints, ...outages.map((outage) => outage.message));
    }
  }
}

/** What several clusters say alike is said once, with their contexts. */
function noticesOf(surveys: ClusterScan[], of: (survey: ClusterScan) => Notice[]): Notice[] {
  if (surveys[0]?.cluster.context === undefined) return surveys.flatMap(of);
  const all = surveys.flatMap((survey) => of(survey).map((notice) => ({ notice, context: survey.cluster.context })));
  return [...groupBy(all, ({ notice }) => JSON.stringify([notice.message, notice.hints])).values()].flatMap((alike) => {
    const contexts = new Set(alike.flatMap(({ context }) => context ?? []));
    return alike[0] ? aboutContexts([...contexts], alike[0].notice) : [];
  });
}
