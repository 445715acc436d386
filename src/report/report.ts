import type { WriteProgress } from '../apply/cluster-writer.ts';
import type { ClientEvents } from '../cluster/client.ts';
import type { SavedState } from '../history/run-recorder.ts';
import { type Outcome, plannedIn } from '../model/decision.ts';
import { nounFor } from '../model/object.ts';
import { outcomesOf, type Plan, type Remains } from '../plan/plan.ts';
import { printable } from '../text/printable.ts';
import { countWithNoun } from '../text/wording.ts';
import { type Notice, RunError } from '../util/errors.ts';
import { describeReceipt } from './next-commands.ts';
import type { OutputOptions, RunMode } from './output-options.ts';
import { choosePrinter, type Printer } from './printers/printer.ts';
import { countByContext, countByRule, countResults, groupReasons } from './summary.ts';
import type { Terminal } from './terminal.ts';

type Named = { name?: string };

/** All that a run shows. The earlier stages return what they have to say, or call back. */
export class Report {
  readonly format: OutputOptions;
  readonly #terminal: Terminal;
  readonly #signal: AbortSignal;

  constructor(terminal: Terminal, format: OutputOptions, signal: AbortSignal) {
    this.#terminal = terminal;
    this.format = format;
    this.#signal = signal;
  }

  get isVerbose(): boolean {
    return this.#terminal.verbose;
  }

  get printsToScreen(): boolean {
    return this.#terminal.printsToScreen;
  }

  /** What cannot wait until a stage is over. */
  get events(): ClientEvents {
    const terminal = this.#terminal;
    return {
      warn: (notice) => terminal.warn(notice),
      log: terminal.verbose ? (line) => terminal.note(line) : undefined,
      withTerminal: terminal.lend.bind(terminal),
    };
  }

  /** The screen's width, where the results go to one. */
  get columns(): number | undefined {
    return this.#terminal.columns;
  }

  /** Results that are no outcomes, made printable by the caller. */
  print(text: string): void {
    this.#terminal.print(text);
  }

  note(line: string): void {
    this.#terminal.note(line);
  }

  /** Shows the progress of a search, and returns the callback that reports it. */
  searching(describe: (seen: number, matches: number) => string): (seen: number, matches: number) => void {
    let latest: [number, number] = [0, 0];
    this.#terminal.startProgress(() => describe(...latest));
    return (...counts) => {
      latest = counts;
    };
  }

  writing(progress: WriteProgress): void {
    this.#terminal.startProgress(() =>
      printable(
        progress.waiting() ?? `${progress.dryRun ? 'Checked' : 'Patched'} ${progress.done} of ${progress.total}`,
      ),
    );
    this.#signal.addEventListener('abort', () => {
      if (progress.waiting()) return;
      const journal = progress.journal ? ` The journal is ${progress.journal}` : '';
      this.note(`Waiting for the patches in flight. Signal again to quit at once.${journal}`);
    });
  }

  /** Keeps a log moving, where no spinner says it. */
  waiting(line: string): void {
    if (!this.#terminal.showsProgress) this.note(line);
  }

  /** What a search has to say besides its matches. */
  findings({ warnings = [], problems = [] }: { warnings?: Notice[]; problems?: Notice[] }): void {
    this.#terminal.stopProgress();
    for (const warning of warnings) this.#terminal.warn(warning);
    for (const problem of problems) this.#terminal.error(problem);
  }

  /** The preview goes to stderr with the question, since stdout may be redirected. */
  async confirm(plan: Plan<unknown>, rules: Named[], destination: string, remains?: Remains): Promise<boolean> {
    const terminal = this.#terminal;
    const outcomes = outcomesOf(plan);
    const { formatDiff } = await import('./printers/diff.ts');
    for (const outcome of outcomes)
      terminal.print(formatDiff(outcome, plan.variesBy.namespaces, terminal.paint), 'stderr');
    await this.digest(outcomes);
    this.#breakDown(outcomes, rules, plan.variesBy.namespaces);
    this.remains(remains);
    const question = `Change ${countWithNoun(plannedIn(outcomes).length, nounFor(outcomes[0]?.ref))} in ${destination}?`;
    return terminal.confirm(question, this.#signal);
  }

  /** Makes all that follows a part of the results, and holds its warnings for the end. */
  asDocument(): void {
    if (!this.format.output) this.#terminal.notesTo = 'stdout';
    this.#terminal.hold();
  }

  /** Lets out the warnings that were held for the end of a preview. */
  release(): void {
    this.#terminal.release();
  }

  async digest(outcomes: Outcome[], isBrief = !this.isVerbose): Promise<void> {
    const { digestOf } = await import('./change-summary.ts');
    for (const line of digestOf(outcomes, isBrief)) this.note(line);
  }

  /** Prints outcomes as they come, and returns them all. */
  async outcomes(
    source: Iterable<Outcome> | AsyncIterable<Outcome>,
    view: { mode: RunMode; variesBy: Plan<unknown>['variesBy']; asked: string[]; printer?: Printer; isPast?: boolean },
  ): Promise<Outcome[]> {
    const terminal = this.#terminal;
    const layout = { ...view.variesBy, asked: view.asked, isPast: view.isPast };
    const printer = view.printer ?? (await choosePrinter(this.format, view.mode, layout, terminal));
    const outcomes: Outcome[] = [];
    for await (const outcome of source) {
      outcomes.push(outcome);
      terminal.print(printer.each?.(outcome) ?? '');
    }
    terminal.stopProgress();
    try {
      terminal.print(printer.all?.(outcomes) ?? '');
    } catch (error) {
      // A template that fails must not cost an edit its summary and its undo command.
      if (!(error instanceof RunError)) throw error;
      terminal.loseResults(error);
    }
    return outcomes;
  }

  summary(
    outcomes: Outcome[],
    { searched, variesBy }: Pick<Plan<unknown>, 'searched' | 'variesBy'>,
    mode: RunMode,
    rules: Named[],
  ): void {
    this.#breakDown(outcomes, rules, variesBy.namespaces);
    const interrupted = this.#signal.aborted ? 'Interrupted. ' : '';
    const counts = outcomes.length > 0 ? `${countResults(outcomes)},` : 'Nothing matched,';
    this.note(`${interrupted}${counts} of ${searched}.${mode === 'preview' ? ' This was a dry run.' : ''}`);
  }

  /** Comes before the question of `-i` and again at the end, when its lines may have moved. */
  remains(remains: Remains | undefined): void {
    for (const warning of remains?.warnings ?? []) this.#terminal.warn(warning, { again: true });
    for (const problem of remains?.problems ?? []) this.#terminal.error(problem);
  }

  receipt(receipt: SavedState): void {
    for (const line of describeReceipt(receipt, this.format)) this.note(line);
  }

  #breakDown(outcomes: Outcome[], rules: Named[], withNamespace: boolean): void {
    for (const line of [...countByContext(outcomes), ...countByRule(outcomes, rules, withNamespace)]) this.note(line);
    this.release();
    for (const failure of groupReasons(outcomes, 'failed', withNamespace)) this.#terminal.error(failure);
    for (const skip of groupReasons(outcomes, 'skipped', withNamespace)) this.#terminal.warn(skip);
  }
}
