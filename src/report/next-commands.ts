import type { JournalArgument } from '../history/journal-arguments.ts';
import type { SavedJournal, SavedPlanOrJournal } from '../history/run-recorder.ts';
import { describeCommand, quoteForPosix } from '../text/shells.ts';
import { countWithNoun } from '../text/wording.ts';
import type { OutputOptions } from './output-options.ts';

/** The last lines of a run's output: what was stored, and the commands that apply, finish or undo it. */
export function describeSavedPlanOrJournal(state: SavedPlanOrJournal, output: OutputOptions): string[] {
  switch (state.is) {
    case 'nothing':
      return [];
    case 'files':
      return state.rewritten > 0 ? [`Rewrote ${countWithNoun(state.rewritten, 'file')}.`] : [];
    case 'no plan':
      return ['No plan was saved.'];
    case 'plan':
      return [
        `Saved a plan for ${countWithNoun(state.objectCount, 'object')}${state.isPartial ? ', without what failed above' : ''}.`,
        ...describeCommand('To apply it', commandLine('--apply-plan', { fileOrId: state.file }, output.followUpFlags)),
      ];
    case 'journal':
      return describeJournal(state, output);
  }
}

function describeJournal(journal: SavedJournal, output: OutputOptions): string[] {
  const { followUpFlags, narrowingFlags, objectArguments } = output;
  const { shortRunId, isFurtherStep, hasChanged, isUnfinished, isSearchIncomplete, undoEarlierStepsWith } = journal;
  const lines: string[] = [];
  if (hasChanged) lines.push(`This was ${isFurtherStep ? 'a further step of ' : ''}the run ${shortRunId}.`);
  if (isUnfinished) {
    const flags = [
      ...(journal.finishWith.needsObjectArguments ? objectArguments : []),
      ...narrowingFlags,
      ...followUpFlags,
    ];
    lines.push(...describeCommand('To finish', commandLine('--apply-plan', journal.finishWith, flags)));
    if (isSearchIncomplete) lines.push('That command leaves out the objects that could not be listed.');
  }
  if (hasChanged || isFurtherStep)
    lines.push(...describeCommand('To undo', commandLine('--undo', journal.undoWith, followUpFlags)));
  if (hasChanged && undoEarlierStepsWith) {
    const command = commandLine('--undo', undoEarlierStepsWith, followUpFlags);
    lines.push(...describeCommand('To undo the earlier step too', command));
  }
  return lines;
}

function commandLine(
  flag: '--apply-plan' | '--undo',
  { fileOrId, contexts }: JournalArgument,
  otherFlags: string[],
): string {
  // Without `./`, such a file name would be read as a flag, or as the keyword in `--undo last`.
  const argument = fileOrId.startsWith('-') || fileOrId === 'last' ? `./${fileOrId}` : fileOrId;
  const contextsFlag = contexts ? [`--contexts=${quoteForPosix(contexts.join(','))}`] : [];
  return ['kubectl annotate-where', flag, quoteForPosix(argument), ...contextsFlag, ...otherFlags].join(' ');
}
