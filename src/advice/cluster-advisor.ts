import { aboutContexts, type Cluster } from '../cluster/cluster.ts';
import type { Notice } from '../errors.ts';
import { isInPodTemplate } from '../model/pod-template.ts';
import { Tally } from '../model/tally.ts';
import { type Outcome, plannedIn, type Verdict } from '../model/verdict.ts';
import type { Advisor } from '../plan/make-plan.ts';
import type { Subject } from '../rules/judge.ts';
import type { LiveHome } from '../sources/live.ts';
import { CopiedKeys } from './copied-keys.ts';
import { DroppedFields } from './dropped-fields.ts';
import { rivalsOf } from './rivals.ts';
import { Rollbacks } from './rollbacks.ts';

const podsRestart = {
  message: 'the pod template changes, so pods will restart',
  hints: [
    'Deployments, StatefulSets and DaemonSets roll out; others use it for their next pods. --batch and --qps spread the restarts.',
  ],
};

/** Says, before the first write, where an edit of live objects will not last or will do more than it shows. */
export class ClusterAdvisor implements Advisor<LiveHome> {
  readonly #fieldManager: string;
  readonly #byCluster = new Map<Cluster, ReturnType<typeof newSpotters>>();

  constructor(fieldManager: string) {
    this.#fieldManager = fieldManager;
  }

  see({ ref, object, home }: Subject & { home: LiveHome }, verdict: Verdict | undefined): void {
    if (verdict?.result !== 'planned') return;
    const { changes } = verdict;
    const spotters = this.#byCluster.get(home.objects.cluster) ?? newSpotters();
    this.#byCluster.set(home.objects.cluster, spotters);

    const { tally, copiedKeys, droppedFields, rollbacks } = spotters;
    for (const { cause, key } of rivalsOf(object, verdict, this.#fieldManager))
      tally.add(ref, cause, key && `, key ${key}`);
    if (changes.some((change) => isInPodTemplate(object, change))) tally.add(ref, podsRestart);
    copiedKeys.see(object, changes);
    droppedFields.see(object);
    rollbacks.see(object, changes);
  }

  async warnings(outcomes: Outcome[]): Promise<Notice[]> {
    const tallies = [...this.#byCluster].map(async ([cluster, { tally, copiedKeys, droppedFields, rollbacks }]) => {
      const planned = plannedIn(outcomes).filter(({ ref }) => ref.context === cluster.context);
      rollbacks.check(tally);
      await Promise.all([copiedKeys.check(cluster, planned, tally), droppedFields.check(cluster.client, tally)]);
      return [cluster.context, tally] as const;
    });
    const byContext = new Map(await Promise.all(tallies));
    const order = [...new Set(outcomes.map(({ ref }) => ref.context))];
    return Tally.joined(byContext, (contexts, notice) => {
      const named = order.flatMap((context) => (context !== undefined && contexts.includes(context) ? context : []));
      return named.length > 0 ? aboutContexts(named, notice) : notice;
    });
  }
}

function newSpotters() {
  return {
    tally: new Tally(),
    copiedKeys: new CopiedKeys(),
    droppedFields: new DroppedFields(),
    rollbacks: new Rollbacks(),
  };
}
