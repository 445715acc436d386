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
        ...describeCommand('To apply it', commandLine('--apply-plan', state.file, output.followUpFlags)),
      ];
    case 'journal':
      return describeJournal(state, output);
  }
}

function describeJournal(journal: SavedJournal, { followUpFlags, narrowingFlags }: OutputOptions): string[] {
  const { file, shortRunId, hasChanged, isUnfinished, isSearchIncomplete, finishWith = file, earlierSteps } = journal;
  const isUndoneByRunId = earlierSteps?.undoBy === 'run id';
  const contextsFlag = journal.contextsWithId ? [`--contexts=${quoteForPosix(journal.contextsWithId.join(','))}`] : [];
  // The earlier steps may have had more contexts, which the flag would leave out.
  const flagsFor = (name: string) => (name === file ? [...contextsFlag, ...followUpFlags] : followUpFlags);
  const lines: string[] = [];
  if (hasChanged) {
    lines.push(
      isUndoneByRunId ? `This was a further step of the run ${shortRunId}.` : `This was the run ${shortRunId}.`,
    );
  }
  if (isUnfinished) {
    lines.push(
      ...describeCommand(
        'To finish',
        commandLine('--apply-plan', finishWith, [...narrowingFlags, ...flagsFor(finishWith)]),
      ),
    );
    if (isSearchIncomplete) lines.push('That command leaves out the objects that could not be listed.');
  }
  if (hasChanged || isUndoneByRunId) {
    const name = isUndoneByRunId ? shortRunId : file;
    lines.push(...describeCommand('To undo', commandLine('--undo', name, flagsFor(name))));
  }
  if (hasChanged && earlierSteps?.undoBy === 'file') {
    lines.push(
      ...describeCommand('To undo the earlier step too', commandLine('--undo', earlierSteps.file, followUpFlags)),
    );
  }
  return lines;
}

function commandLine(flag: '--apply-plan' | '--undo', fileOrId: string, otherFlags: string[]): string {
  // Without `./`, such a file name would be read as a flag, or as the keyword in `--undo last`.
  const argument = fileOrId.startsWith('-') || fileOrId === 'last' ? `./${fileOrId}` : fileOrId;
  return ['kubectl annotate-where', flag, quoteForPosix(argument), ...otherFlags].join(' ');
}
