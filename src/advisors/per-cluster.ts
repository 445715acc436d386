import type { Cluster } from '../cluster/cluster.ts';
import type { Advisor } from '../plan/advisor.ts';
import type { ClusterWriteTarget } from '../sources/cluster/cluster-target.ts';

/** Makes a separate advisor for each cluster that has objects to change, and passes it only those objects. */
export function advisorPerCluster(createAdvisor: (cluster: Cluster) => Advisor): Advisor<ClusterWriteTarget> {
  const advisors = new Map<Cluster, Advisor>();
  return {
    checkObject(candidate, evaluation) {
      if (evaluation?.result !== 'planned') return undefined;
      const { cluster } = candidate.writeTarget.resourceClient;
      const advisor = advisors.get(cluster) ?? createAdvisor(cluster);
      advisors.set(cluster, advisor);
      return advisor.checkObject?.(candidate, evaluation);
    },
    async checkPlan(matches) {
      const checks = [...advisors].map(([{ context }, advisor]) => {
        const planned = matches.filter(({ ref, result }) => result === 'planned' && ref.context === context);
        return advisor.checkPlan?.(planned) ?? [];
      });
      return (await Promise.all(checks)).flat();
    },
  };
}
