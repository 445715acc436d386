import type { Writer } from '../apply/writer.ts';
import type { Diagnostic } from '../model/diagnostics/diagnostic.ts';
import type { ObjectResult } from '../model/object-result.ts';
import type { Plan } from '../plan/plan.ts';
import type { AddedPatches } from '../report/added-patches.ts';
import type { OutputOptions, RunMode } from '../report/output-options.ts';
import type { ShownFileEdit } from '../report/printers/file-diff.ts';
import type { Printer } from '../report/printers/printer.ts';
import type { Report } from '../report/report.ts';
import type { CompiledRule, MatchLimits } from '../rules/compiled-rule.ts';

/** The flags that decide whether a run writes, and what its exit code is. */
export interface RunOptions {
  mode: RunMode;
  check: boolean;
  interactive: boolean;
  matchLimits: MatchLimits;
}

/** What every command receives. */
export interface RunContext {
  runOptions: RunOptions;
  output: OutputOptions;
  report: Report;
  signal: AbortSignal;
}

/** A plan, with all that is needed to show it and to carry it out. */
export interface PreparedPlan<WriteTarget> {
  plan: Plan<WriteTarget>;
  writer: Writer<WriteTarget>;
  /** The annotation keys and prefixes that the conditions name. A query prints a column for each. */
  selectedKeys: string[];
  rules: Pick<CompiledRule, 'name' | 'matchLimits'>[];
  /** For an edit with `--local`: prints the edited documents in place of one line for each object. */
  printer?: Printer;
  /** For `--in-place` on builds: a preview also shows how these files change. */
  fileEdits?: ShownFileEdit[];
  /** For `--in-place` on builds: the kustomizations that get new patches. */
  addedPatches?: AddedPatches[];
  /** Finds the places in files that still use a selected key. It needs the results, because an edit moves lines. */
  findLeftovers?: (results: ObjectResult[]) => Promise<Diagnostic[]>;
}
