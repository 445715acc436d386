import { realpathSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { findProgram } from '../cluster/connection/find-program.ts';
import { decodeText } from '../io/read-text.ts';
import { parseDocuments } from '../manifests/read/documents.ts';
import { manifestsIn } from '../manifests/read/manifest.ts';
import { type Reason, reason } from '../model/diagnostics/diagnostic.ts';
import { errorMessage, RunError, UsageError } from '../util/errors.ts';
import type { Build, BuildContext, BuildResult } from './build.ts';
import { commandInCopy } from './command-in-copy.ts';
import { withoutPasswordsOf } from './command-passwords.ts';
import { pathInCopy } from './repository.ts';
import { type Program, runProgram } from './run-program.ts';

const MAX_OUTPUT_MEBIBYTES = 64;

const whenCoreIsFree = pLimit(availableParallelism());

/**
 * Runs builds in parallel, and returns one result for each, in order. `root` is the repository or a copy of it.
 * If the run is interrupted, it throws the signal's reason, after all its programs have ended.
 */
export async function runBuilds(builds: Build[], root: string, context: BuildContext): Promise<BuildResult[]> {
  context.progress.total += builds.length;
  const results = builds.map(async (build) => {
    const result = await runBuild(build, root, context);
    context.progress.finished++;
    return result;
  });
  await Promise.allSettled(results);
  return Promise.all(results);
}

async function runBuild(build: Build, root: string, { repositoryRoot, signal }: BuildContext): Promise<BuildResult> {
  const failure = (why: Reason): BuildResult => ({ is: 'failed', build, reason: why });
  const unreadable = (cause: string) => failure(reason('build-output-unreadable', { build: build.name, cause }));

  const program = programOf(build, repositoryRoot, root);
  const { output, errorText, exitCode, signalName } = await whenCoreIsFree(() =>
    runProgram(program, MAX_OUTPUT_MEBIBYTES * 2 ** 20, signal),
  );
  if (!output) return unreadable(`it is larger than the limit of ${MAX_OUTPUT_MEBIBYTES} MiB`);
  const errorLines = (build.is === 'command' ? withoutPasswordsOf(build.command, errorText) : errorText)
    .replaceAll(root, () => repositoryRoot)
    .split(/\r?\n/)
    .filter((line) => line.trim() !== '');
  if (exitCode !== 0) {
    const ending = signalName ? `the signal ${signalName}` : `exit code ${exitCode}`;
    return failure(reason('build-failed', { build: build.name, ending, errorLines }));
  }
  try {
    const text = decodeText(output, 'the output');
    const manifestsByDocument = parseDocuments(text, 'the output')
      .filter(({ value }) => value !== null)
      .map(manifestsIn);
    const otherDocumentCount = manifestsByDocument.filter((manifests) => manifests.length === 0).length;
    const objects = manifestsByDocument
      .flat()
      .map(({ object, nonStringEntries }, index) => ({ build, index, object, nonStringEntries }));
    if (objects.length === 0) return failure(reason('build-empty', { build: build.name, errorLines }));
    return { is: 'built', build, text, objects, otherDocumentCount };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return unreadable(errorMessage(error));
  }
}

function programOf(build: Build, repositoryRoot: string, root: string): Program {
  const folder = pathInCopy(realpathSync.native('.'), repositoryRoot, root);
  if (build.is === 'command') return { command: commandInCopy(build.command, repositoryRoot, root), folder };
  const kubectl = findProgram('kubectl');
  if (!kubectl) {
    throw new RunError(
      '-k runs kubectl kustomize, but kubectl is not in the PATH',
      "Install kubectl, or name another program, as in --build 'kustomize build DIR'.",
    );
  }
  return {
    command: kubectl,
    args: ['kustomize', pathInCopy(build.kustomization.folder, repositoryRoot, root)],
    folder,
  };
}
