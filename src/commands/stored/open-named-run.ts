import type { ClusterFactory } from '../../cluster/cluster-factory.ts';
import { runIdOf, shortId } from '../../history/format.ts';
import type { JournalStore } from '../../history/journal-store.ts';
import { type OpenedRun, openLastStep, openPlanOrRun } from '../../history/open.ts';
import type { RunFileHeader } from '../../history/schema.ts';
import { describeCommand } from '../../text/shells.ts';
import { listFirstFew } from '../../text/wording.ts';
import { UsageError } from '../../util/errors.ts';
import { clustersOfCommand } from '../choose-clusters.ts';
import type { ApplyPlanOrUndoCommand } from './command.ts';

/** Opens what `--apply-plan` or `--undo` names. `followUpFlags` are for the command that an error may suggest. */
export async function openNamedRun(
  store: JournalStore,
  command: ApplyPlanOrUndoCommand,
  clusterFactory: ClusterFactory,
  followUpFlags: string[],
): Promise<OpenedRun> {
  const isUndoLast = command.isUndo && command.fileOrRunId === 'last';
  const servers = () => clustersOfCommand(command, clusterFactory).clusters.map(({ connection }) => connection.server);
  const opened = isUndoLast ? await openLastStep(store, servers()) : await openPlanOrRun(store, command.fileOrRunId);
  const { header } = opened.content;
  if (command.isUndo && header.type === 'plan') {
    throw new UsageError(
      `${opened.file} is a plan, which does not say what was changed`,
      'Give --undo the journal of the run that applied the plan, or use --undo last.',
    );
  }
  if (isUndoLast && !command.contexts) refuseRunOfSeveralContexts(header, command, followUpFlags);
  return opened;
}

/** Without `--contexts`, `--undo last` is about one cluster. The user would not expect it to change others. */
function refuseRunOfSeveralContexts(
  header: RunFileHeader,
  { singleContextFlags: flagsOfOneContext }: ApplyPlanOrUndoCommand,
  followUpFlags: string[],
): void {
  const contexts = header.contexts?.map(({ context }) => context) ?? [];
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
