import type { Cluster } from '../cluster/cluster.ts';
import { counted } from '../wording.ts';
import { arrangeLive } from './arrange-live.ts';
import type { LiveHome } from './live.ts';
import { describeScopes } from './scopes.ts';
import type { Source } from './source.ts';
import { type ClusterSearch, Survey } from './survey.ts';

/** The objects of a command's types, names or manifests, in each of its clusters. */
export function clusterSource(clusters: Cluster[], search: ClusterSearch): Source<LiveHome> {
  const { named, labelSelector, fieldSelector } = search;
  return {
    async search(take) {
      const surveys = await Promise.all(clusters.map((cluster) => Survey.take(cluster, search, take)));
      const notices = (kind: 'problems' | 'warnings') => [
        ...(named?.[kind] ?? []),
        ...surveys.flatMap(({ cluster, [kind]: own }) => own.map((notice) => cluster.about(notice))),
      ];
      const seen = surveys.reduce((sum, one) => sum + one.seen, 0);
      const selectors = [labelSelector, fieldSelector].filter(Boolean).join(',');
      const where = describeScopes(surveys.flatMap(({ scopes }) => scopes));
      return {
        searched: `${counted(seen, 'object')} (${where}${selectors && `, with ${selectors}`})`,
        problems: notices('problems'),
        warnings: notices('warnings'),
        arrange: (matches, refOf) => arrangeLive(matches, refOf, surveys),
      };
    },
  };
}
