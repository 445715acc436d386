import type { BuildContext, BuildOutput, BuiltObject } from '../builds/build.ts';
import type { Plan } from '../plan/plan.ts';
import { RunError } from '../util/errors.ts';
import type { PreparedPlan, RunContext } from './run-context.ts';

/**
 * For `--in-place` on builds: finds the edits of source files that give the planned changes, and proves them.
 * Each pending item of `plan` has a built object as its `writeTarget`, and the wanted changes in `edit.changes`.
 * `outputs` has every named build, also those with no match.
 */
export async function prepareSourceEdits(
  _plan: Plan<BuiltObject>,
  _outputs: BuildOutput[],
  _buildContext: BuildContext,
  _context: RunContext,
): Promise<Pick<PreparedPlan<BuiltObject>, 'plan' | 'writer'>> {
  throw new RunError('--in-place cannot edit the sources of a build yet');
}
