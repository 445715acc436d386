import { setImmediate as nextTurn } from 'node:timers/promises';
import { type ManifestOptions, printsObjects } from '../cli/options.ts';
import { RunError, UsageError } from '../errors.ts';
import { documentStream } from '../manifests/documents.ts';
import type { EditedFile } from '../manifests/edit-file.ts';
import { isRegularFile } from '../manifests/files.ts';
import { replaceFile } from '../manifests/replace-file.ts';
import { notReached, type Outcome } from '../model/change.ts';
import { formatList } from '../output/objects.ts';
import type { Printer } from '../output/printer.ts';
import { escapeControls } from '../printable.ts';
import { counted } from '../wording.ts';
import { type Context, type Job, plannedIn } from './job.ts';
import { searchManifests } from './search-manifests.ts';

export async function prepare(context: Context): Promise<Job> {
  const { options, terminal, signal } = context;
  const sources = options.manifests as ManifestOptions;
  const { files, unreadable, ...survey } = await searchManifests(context, sources);
  const printer = sources.inPlace ? undefined : documentPrinter(files, context);
  if (printer && options.mode === 'write' && unreadable > 0) {
    terminal.stopProgress();
    for (const problem of survey.problems) terminal.error(problem);
    throw new RunError(
      `nothing was printed, since a prune would delete the objects of ${counted(unreadable, 'unread file')}`,
    );
  }
  const changedFiles = files.filter(({ matches }) => plannedIn(matches).length > 0);
  const special = sources.inPlace && changedFiles.find(({ path }) => !isRegularFile(path));
  if (special) {
    throw new UsageError(`--in-place cannot rewrite ${special.path}, which is not a regular file`, 'Use --local.');
  }

  let rewritten = 0;
  function rewrite({ path, text, edited, matches }: EditedFile): Outcome[] {
    if (text === edited) return matches;
    if (signal.aborted) return settled(matches, notReached);
    const reason = replaceFile(path, text, edited);
    if (reason) return settled(matches, (match) => ({ ...match, result: 'failed', reason }));
    rewritten++;
    return settled(matches);
  }

  async function* rewriteAll(): AsyncGenerator<Outcome> {
    for (const [index, file] of files.entries()) {
      // Lets a signal get a word in.
      if (index % 32 === 0) await nextTurn();
      yield* rewrite(file);
    }
  }

  return {
    ...survey,
    destination: counted(changedFiles.length, 'file'),
    preview: () => survey.matches,
    write: () => (sources.inPlace ? rewriteAll() : settled(survey.matches)),
    printer,
    finish: async () => (rewritten > 0 ? [`Rewrote ${counted(rewritten, 'file')}.`] : []),
  };
}

function settled(
  matches: Outcome[],
  settle = (match: Outcome): Outcome => ({ ...match, result: 'changed' }),
): Outcome[] {
  return matches.map((match) => (match.result === 'planned' ? settle(match) : match));
}

/** In a pipe every document has to go on, matched or not, or what follows would take it for deleted. */
function documentPrinter(files: EditedFile[], { options, terminal }: Context): Printer | undefined {
  if (printsObjects(options)) {
    return {
      all: () =>
        formatList(
          files.flatMap(({ objects }) => objects),
          options.output === 'yaml',
        ),
    };
  }
  if (options.output) return undefined;
  const stream = () => documentStream(files.map(({ edited }) => edited));
  return { all: () => (terminal.printsToScreen ? escapeControls(stream()) : stream()) };
}
