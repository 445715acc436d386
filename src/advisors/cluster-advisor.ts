import { aboutContexts, type Cluster } from '../cluster/cluster.ts';
import { type Evaluation, type Outcome, plannedIn } from '../model/decision.ts';
import { isInPodTemplate } from '../model/pod-template.ts';
import { Tally } from '../model/tally.ts';
import type { Advisor } from '../plan/make-plan.ts';
import type { Candidate } from '../rules/evaluator.ts';
import type { ClusterTarget } from '../sources/cluster/cluster-target.ts';
import type { Notice } from '../util/errors.ts';
import { rivalsOf } from './competing-managers.ts';
import { CopiedKeys } from './copied-keys.ts';
import { DroppedFields } from './dropped-fields.ts';
import { Rollbacks } from './rollbacks.ts';

const podsRestart = {
  message: 'the pod template changes, so pods will restart',
  hints: [
    'Deployments, StatefulSets and DaemonSets roll out; others use it for their next pods. --batch and --qps spread the restarts.',
  ],
};

/** Says, before the first write, where an edit of live objects will not last or will do more than it shows. */
export class ClusterAdvisor implements Advisor<ClusterTarget> {
  readonly #fieldManager: string;
  readonly #byCluster = new Map<Cluster, ReturnType<typeof newSpotters>>();

  constructor(fieldManager: string) {
    this.#fieldManager = fieldManager;
  }

  see(
    { ref, object, writeTarget }: Candidate & { writeTarget: ClusterTarget },
    evaluation: Evaluation | undefined,
  ): void {
    if (evaluation?.result !== 'planned') return;
    const { changes } = evaluation;
    const spotters = this.#byCluster.get(writeTarget.objects.cluster) ?? newSpotters();
    this.#byCluster.set(writeTarget.objects.cluster, spotters);

    const { tally, copiedKeys, droppedFields, rollbacks } = spotters;
    for (const { cause, key } of rivalsOf(object, evaluation, this.#fieldManager))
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
