import type { ClusterFactory } from '../../cluster/cluster-factory.ts';
import { runIdOf, shortId } from '../../history/format.ts';
import { type OpenedRun, openLastStep } from '../../history/open.ts';
import { type TeamStore, unreadClustersOf } from '../../history/team-store.ts';
import type { Diagnostic } from '../../model/diagnostics/diagnostic.ts';
import { describeCommand } from '../../text/shells.ts';
import { listFirstFew } from '../../text/wording.ts';
import { RunError, UsageError } from '../../util/errors.ts';
import { clustersOfCommand } from '../choose-clusters.ts';
import { checkParts, unpatchedContextErrors } from './check-parts.ts';
import type { ApplyPlanOrUndoCommand } from './command.ts';
import { openFromHistory } from './open-from-history.ts';

/** Opens what `--apply-plan` or `--undo` names. `followUpFlags` are for the command that an error may suggest. */
export async function openNamedRun(
  store: TeamStore,
  command: ApplyPlanOrUndoCommand,
  clusterFactory: ClusterFactory,
  followUpFlags: string[],
): Promise<{ opened: OpenedRun; partDiagnostics: Diagnostic[] }> {
  const isUndoLast = command.isUndo && command.fileOrRunId === 'last';
  const opened = isUndoLast
    ? await openLast(store, command, clusterFactory)
    : await openFromHistory(store, command.fileOrRunId, command, clusterFactory, !command.isUndo);
  const { header } = opened.content;
  if (command.isUndo && header.type === 'plan') {
    throw new UsageError(
      `${opened.file} is a plan, which does not say what was changed`,
      'Give --undo the journal of the run that applied the plan, or use --undo last.',
    );
  }
  if (isUndoLast && !command.contexts) refuseRunOfSeveralContexts(opened, command, followUpFlags);
  const partDiagnostics = checkParts(store, opened, command);
  return { opened, partDiagnostics: [...partDiagnostics, ...(command.isUndo ? [] : unpatchedContextErrors(opened))] };
}

async function openLast(
  store: TeamStore,
  command: ApplyPlanOrUndoCommand,
  factory: ClusterFactory,
): Promise<OpenedRun> {
  const { clusters } = clustersOfCommand(command, factory);
  await store.readFrom(clusters);
  const { unreachable } = store;
  const refusal = () =>
    new RunError(
      'cannot tell which run was the last, because the history of a cluster cannot be read',
      ...store.whyUnreachable(),
      'Give --undo the id of the run, or leave that cluster out.',
    );
  if (unreachable.length === clusters.length) throw refusal();
  const opened = await openLastStep(
    store,
    clusters.map(({ connection }) => connection.server),
  );
  // A step that also ran in the unreachable clusters goes on in the others. Any other step may be an older run's.
  const stepServers = opened.content.header.contexts?.map(({ server }) => server) ?? [];
  const notCovered = unreachable.filter(({ connection }) => !stepServers.includes(connection.server));
  if (notCovered.length > opened.refs.flatMap(unreadClustersOf).length) throw refusal();
  return opened;
}

/** Without `--contexts`, `--undo last` is about one cluster. The user would not expect it to change others. */
function refuseRunOfSeveralContexts(
  { content: { header }, refs }: OpenedRun,
  { singleContextFlags: flagsOfOneContext }: ApplyPlanOrUndoCommand,
  followUpFlags: string[],
): void {
  const contexts = [...(header.contexts ?? []), ...refs.flatMap(unreadClustersOf)].map(({ context = '' }) => context);
  if (contexts.length <= 1) return;
  const nameOf = (flag: string) => flag.slice(2).split('=')[0] ?? '';
  const flags = followUpFlags.filter((flag) => !flagsOfOneContext.includes(nameOf(flag)));
  throw new UsageError(
    `the last run covered ${listFirstFew(contexts, 5)}, and not only this context`,
    ...describeCommand(
      'To undo it all',
      ['kubectl annotate-where --undo', shortId(runIdOf(header)), ...flags].join(' '),
    ),
    'To undo it in only some contexts, add --contexts.',
  );
}
