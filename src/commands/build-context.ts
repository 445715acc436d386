import type { BuildContext } from '../builds/build.ts';
import { findRepositoryRoot } from '../builds/repository.ts';
import { countWithNoun } from '../text/wording.ts';
import type { RunContext } from './run-context.ts';

/** Starts the spinner that counts the builds. Trial builds add to its total. */
export function startBuildContext({ report, signal }: RunContext): BuildContext {
  const progress = { finished: 0, total: 0 };
  report.showSearchProgress(() => `Finished ${progress.finished} of ${countWithNoun(progress.total, 'build')}`);
  return { repositoryRoot: findRepositoryRoot(), signal, progress };
}
