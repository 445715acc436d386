import type { ObjectEdit, WriteResult } from '../../model/object-edit.ts';
import type { RunFileHeader } from '../schema.ts';
import type { StepInCluster } from './step-in-cluster.ts';

export { StepInCluster } from './step-in-cluster.ts';

/**
 * Stores each cluster's part of a journal. The parts name each other only once all are stored, so that a crash in
 * between does not look like a lost part.
 */
export async function startParts(
  steps: StepInCluster[],
  header: RunFileHeader,
  edits: ObjectEdit[],
  knownResults: WriteResult[],
): Promise<void> {
  const contextsOf = (some: StepInCluster[]) => some.flatMap(({ context }) => context ?? []);
  await Promise.all(
    steps.map((step) => {
      const isOwn = ({ ref }: ObjectEdit | WriteResult) => ref.context === step.context;
      const otherContexts = contextsOf(steps.filter((other) => other !== step));
      return step.startJournal(header, edits.filter(isOwn), knownResults.filter(isOwn), otherContexts);
    }),
  );
  const storedContexts = contextsOf(steps.filter(({ journal }) => journal));
  const unpatchedContexts = contextsOf(steps.filter(({ journal }) => !journal));
  if (storedContexts.length < 2) return;
  await Promise.all(steps.map((step) => step.confirmParts({ storedContexts, unpatchedContexts })));
}
