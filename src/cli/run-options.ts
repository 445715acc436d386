import type { RunOptions } from '../commands/run-context.ts';
import type { Flags } from '../flags.ts';
import type { RunMode } from '../report/output-options.ts';
import { Clauses } from '../rules/clauses.ts';
import { parseMatchLimits } from '../rules/rule-scope.ts';
import { runWideClausesFromFlags } from './rule-clauses.ts';

export async function parseRunOptions(flags: Flags, mode: RunMode): Promise<RunOptions> {
  return {
    mode,
    check: flags.check ?? false,
    interactive: flags.interactive ?? false,
    matchLimits: await parseMatchLimits(new Clauses(runWideClausesFromFlags(flags))),
  };
}

export function chooseRunMode(flags: Flags, hasEdits: boolean): RunMode {
  if (!hasEdits) return 'query';
  const isDryRun = flags.check || (flags['dry-run'] ?? 'none') !== 'none' || flags['save-plan'] !== undefined;
  return isDryRun ? 'preview' : 'write';
}
