import type { SavedState } from '../history/run-recorder.ts';
import { countWithNoun, quoteForShell } from '../text/wording.ts';
import type { OutputOptions } from './output-options.ts';

/** What to say last: what was stored, and the commands that it makes possible. */
export function describeReceipt(receipt: SavedState, { followUpFlags, narrowingFlags }: OutputOptions): string[] {
  const command = (flag: string, file: string, more: string[] = []) =>
    ['kubectl annotate-where', flag, quoteForShell(asArgument(file)), ...more, ...followUpFlags].join(' ');
  switch (receipt.is) {
    case 'nothing':
      return [];
    case 'files':
      return receipt.rewritten > 0 ? [`Rewrote ${countWithNoun(receipt.rewritten, 'file')}.`] : [];
    case 'no plan':
      return ['No plan was saved.'];
    case 'plan':
      return [
        `Saved a plan for ${countWithNoun(receipt.objects, 'object')}${receipt.isPartial ? ', without what failed above' : ''}.`,
        `To apply it: ${command('--apply-plan', receipt.file)}`,
      ];
    case 'journal': {
      const { file, id, hasChanged, isUnfinished, hasGaps, run, finishes } = receipt;
      return [
        hasChanged && (run ? `This was a further step of the run ${id}.` : `This was the run ${id}.`),
        isUnfinished && `To finish: ${command('--apply-plan', receipt.finishWith ?? file, narrowingFlags)}`,
        isUnfinished && hasGaps && 'That leaves out what could not be listed.',
        (hasChanged || run !== undefined) && `To undo: ${command('--undo', run ?? file)}`,
        hasChanged && finishes !== undefined && `And for the earlier part: ${command('--undo', finishes)}`,
      ].filter((line) => line !== false);
    }
  }
}

/** A file's name that would be read as a flag, or as the keyword of `--undo last`, needs its folder in front. */
function asArgument(file: string): string {
  return file.startsWith('-') || file === 'last' ? `./${file}` : file;
}
