import type { WriteObserver, WriteProgress } from '../apply/cluster-writer.ts';
import type { ObjectResults } from '../apply/writer.ts';
import type { ApiClientCallbacks } from '../cluster/client.ts';
import type { SavedPlanOrJournal } from '../history/run-recorder.ts';
import { resultsByMap } from '../model/annotation-maps/map-results.ts';
import { type Diagnostic, errorDiagnostic, FatalDiagnostics, warning } from '../model/diagnostics/diagnostic.ts';
import { isEvaluatedInFile, nounForMatch } from '../model/object.ts';
import { type ObjectResult, onlyPlanned } from '../model/object-result.ts';
import { type Plan, previewsInPlan } from '../plan/plan.ts';
import type { VaryingNameParts } from '../sources/source.ts';
import { escapeForTerminal } from '../text/printable.ts';
import { countWithNoun } from '../text/wording.ts';
import { errorMessage, exitCodes, RunError, UsageError } from '../util/errors.ts';
import type { AddedPatches } from './added-patches.ts';
import { describeBatchEvent } from './batch-progress.ts';
import { describeCanaryKinds } from './canary-kinds.ts';
import { DiagnosticLog, diagnosticsOfResults } from './diagnostic-log.ts';
import { formatDiagnostics, formatReasons } from './diagnostics.ts';
import { ListedResults } from './listed-results.ts';
import { describeSavedPlanOrJournal } from './next-commands.ts';
import type { OutputOptions, ResultLayout, RunMode } from './output-options.ts';
import type { ShownFileEdit } from './printers/file-diff.ts';
import { choosePrinter, type Printer } from './printers/printer.ts';
import { countByContext, countByRule, countResults } from './summary.ts';
import type { Terminal } from './terminal.ts';

type NamedRule = { name?: string };

/** Prints everything that a run shows. The other stages give it data, and never print. */
export class Report {
  readonly #terminal: Terminal;
  readonly #output: OutputOptions;
  readonly #signal: AbortSignal;
  readonly #log: DiagnosticLog;
  #results: ObjectResult[] = [];
  #isCommandLineRefused = false;

  constructor(terminal: Terminal, output: OutputOptions, signal: AbortSignal) {
    this.#terminal = terminal;
    this.#output = output;
    this.#signal = signal;
    this.#log = new DiagnosticLog(output.warningsAsErrors);
    terminal.escapesWorkflowCommands = output.output === 'github';
  }

  /** For what the API client has to say while a request is running. */
  get clientEvents(): ApiClientCallbacks {
    const terminal = this.#terminal;
    return {
      warn: (diagnostic) => this.#print([diagnostic]),
      note: (line) => this.note(line),
      log: terminal.verbose ? (line) => terminal.note(line) : undefined,
      withTerminal: terminal.withoutSpinner.bind(terminal),
    };
  }

  get writeObserver(): WriteObserver {
    return {
      onStart: (progress) => this.#showWriteProgress(progress),
      onBatchEvent: (event) => {
        // The spinner shows the same on a terminal. In a log, these lines show that the run is still going.
        if (!this.#terminal.showsProgress) this.note(describeBatchEvent(event));
      },
      hasFailingWarnings: () => this.hasFailingWarnings(),
    };
  }

  /** Absent unless stdout is a terminal. */
  get screenWidth(): number | undefined {
    return this.#terminal.columns;
  }

  /** Prints text to stdout. The caller must have escaped its control characters. */
  print(text: string): void {
    this.#terminal.print(text);
  }

  note(line: string): void {
    this.#terminal.note(line);
  }

  /** For `-f` on a kustomize tree. It is no warning, because evaluating the files may be just what the user wants. */
  suggestBuilds(): void {
    this.#terminal.advise(
      'Note: -f reads each file alone, without what kustomize adds to it. To work on the built objects, use -k.',
    );
  }

  /** For `--inspect`, where the notes are a part of the result. Warnings are printed at the end. */
  useStdoutForNotes(): void {
    if (!this.#output.output) this.#terminal.notesTo = 'stdout';
    this.#terminal.holdDiagnostics();
  }

  /** Starts the spinner, and returns the function that the search calls with its counts. */
  showSearchProgress(describe: (seen: number, matches: number) => string): (seen: number, matches: number) => void {
    let latest: [number, number] = [0, 0];
    this.#terminal.startProgress(() => describe(...latest));
    return (...counts) => {
      latest = counts;
    };
  }

  diagnostics(diagnostics: Diagnostic[]): void {
    this.#terminal.stopProgress();
    this.#print(diagnostics);
  }

  /** Leftovers are printed again after a write, even if `--interactive` showed them, because their lines may have moved. */
  leftovers(diagnostics: Diagnostic[]): void {
    this.#print(diagnostics, { repeats: true });
  }

  printHeldDiagnostics(): void {
    this.#terminal.printHeldDiagnostics();
  }

  /** Whether `--warnings-as-errors` counts any warning that has been reported so far. */
  hasFailingWarnings(): boolean {
    return this.#log.failingWarningCodes.length > 0;
  }

  /** The same, including the warnings that are known now but are printed only with the results. */
  wouldHaveFailingWarnings(plan: Plan<unknown>, leftovers: Diagnostic[]): boolean {
    const upcoming = [
      ...diagnosticsOfResults(previewsInPlan(plan)),
      ...this.#outputWarnings(plan.variesBy),
      ...leftovers,
    ];
    return this.hasFailingWarnings() || upcoming.some((diagnostic) => this.#log.isFailingWarning(diagnostic));
  }

  /** Shows the preview and asks whether to write. The preview goes to stderr too, because stdout may be redirected. */
  async confirm(
    plan: Plan<unknown>,
    rules: NamedRule[],
    destination: string,
    leftovers: Diagnostic[],
    { fileEdits, addedPatches }: { fileEdits?: ShownFileEdit[]; addedPatches?: AddedPatches[] },
  ): Promise<boolean> {
    const terminal = this.#terminal;
    const previews = previewsInPlan(plan).flatMap(resultsByMap);
    const { formatPreview } = await import('./printers/preview.ts');
    const listed = this.#listedResults(plan.items.length);
    for (const preview of previews.filter((one) => listed.includes(one)))
      terminal.print(formatPreview(preview, plan.variesBy.namespaces, terminal.paint), 'stderr');
    for (const line of listed.describeNotListed()) this.note(line);
    await this.fileDiffs(fileEdits, 'stderr');
    await this.changeSummary(previews);
    await this.addedPatches(addedPatches);
    this.#printCountsAndReasons(previews, rules, plan.variesBy);
    this.leftovers(leftovers);
    const count = countWithNoun(onlyPlanned(previews).length, nounForMatch(previews[0]?.ref));
    return terminal.confirm(`Change ${count} in ${destination}?`, this.#signal);
  }

  /** Prints the results as they arrive, and returns them all. An object that nested rules selected becomes one result for each map. */
  async results(source: ObjectResults, layout: ResultLayout & { printer?: Printer }): Promise<ObjectResult[]> {
    const terminal = this.#terminal;
    this.#print(this.#outputWarnings(layout.variesBy));
    const printer = layout.printer ?? (await choosePrinter(this.#output, layout, terminal.paint));
    const listed = this.#listedResults(layout.matchCount);
    this.#results = [];
    for await (const whole of source) {
      for (const result of resultsByMap(whole)) {
        this.#results.push(result);
        if (!printer.isText || listed.includes(result)) terminal.print(printer.each?.(result) ?? '');
      }
    }
    terminal.stopProgress();
    for (const line of listed.describeNotListed()) this.note(line);
    this.#log.add(diagnosticsOfResults(this.#results));
    try {
      terminal.print(
        printer.all?.(this.#results, { isTerminal: terminal.printsToScreen, width: terminal.columns }) ?? '',
      );
    } catch (error) {
      // If a JSONPath template fails after an edit, the user still needs the summary and the undo command.
      if (!(error instanceof RunError)) throw error;
      terminal.failAtEnd(error);
    }
    return this.#results;
  }

  /** With `-o`, stdout is for a program, so the diffs go to stderr. */
  async fileDiffs(
    files: ShownFileEdit[] = [],
    stream: 'stdout' | 'stderr' = this.#output.output ? 'stderr' : 'stdout',
  ): Promise<void> {
    if (files.length === 0) return;
    const { formatFileDiff } = await import('./printers/file-diff.ts');
    for (const file of files) this.#terminal.print(formatFileDiff(file, this.#terminal.paint), stream);
  }

  async addedPatches(added: AddedPatches[] = []): Promise<void> {
    if (added.length === 0) return;
    const { describeAddedPatches } = await import('./added-patches.ts');
    for (const line of describeAddedPatches(added, this.#terminal.verbose)) this.note(line);
  }

  /** Prints the changes of all objects, with equal changes on one line. */
  async changeSummary(results: ObjectResult[], { isComplete = this.#terminal.verbose } = {}): Promise<void> {
    const { summarizeChanges } = await import('./change-summary.ts');
    for (const line of summarizeChanges(results, isComplete)) this.note(line);
  }

  summary(
    results: ObjectResult[],
    search: Pick<Plan<unknown>, 'searched' | 'variesBy'>,
    mode: RunMode,
    rules: NamedRule[],
  ): void {
    this.#printCountsAndReasons(results, rules, search.variesBy);
    const interrupted = this.#signal.aborted ? 'Interrupted. ' : '';
    const counts = results.length > 0 ? countResults(results) : 'Nothing matched';
    // A search of files counts its maps itself.
    const ofMaps = results.some(({ ref }) => ref.path && !isEvaluatedInFile(ref)) ? 'the annotation maps in ' : '';
    this.note(
      `${interrupted}${counts}, of ${ofMaps}${search.searched}.${mode === 'preview' ? ' This was a dry run.' : ''}`,
    );
  }

  savedState(state: SavedPlanOrJournal): void {
    for (const line of describeSavedPlanOrJournal(state, this.#output)) this.note(line);
  }

  /** Prints an error that ended the run, and returns the exit code for it. */
  fatalError(error: unknown): number {
    if (error instanceof FatalDiagnostics) {
      this.#terminal.prepareForFatalError();
      this.#print(error.diagnostics);
      return exitCodes.failed;
    }
    const location = error instanceof RunError ? error.location : undefined;
    const message = error instanceof Error ? error.message : errorMessage(error);
    this.#isCommandLineRefused = error instanceof UsageError && !location;
    this.#log.add([
      errorDiagnostic(
        error instanceof UsageError ? 'invalid-input' : 'run-failed',
        { message },
        { locations: location ? [location] : [] },
      ),
    ]);
    return this.#terminal.fatalError(error);
  }

  /** Prints what needs the whole run, and returns the exit code after `--warnings-as-errors`. */
  async finish(exitCode: number, isCheck: boolean): Promise<number> {
    this.printHeldDiagnostics();
    const { output } = this.#output;
    if ((output === 'sarif' || output === 'github') && !this.#isCommandLineRefused) {
      const { formatFindings } = await import('./findings/format.ts');
      this.print(formatFindings(output, this.#results, this.#log.all, { isCheck, exitCode }));
    }
    const codes = this.#log.failingWarningCodes;
    if (codes.length === 0 || exitCode === exitCodes.usage) return exitCode;
    this.#print([errorDiagnostic('warnings-as-errors', { codes })]);
    return exitCodes.failed;
  }

  #print(diagnostics: Diagnostic[], { repeats = false } = {}): void {
    this.#log.add(diagnostics);
    // A warning that fails the run is always explained.
    const shown = diagnostics.map((one) => (this.#log.isFailingWarning(one) ? { ...one, redundancy: undefined } : one));
    const formatted = formatDiagnostics(shown, { listsEverything: this.#terminal.verbose });
    // Errors come last, where they are seen first.
    for (const severity of ['warning', 'error']) {
      for (const message of formatted)
        if (message.severity === severity) this.#terminal.printDiagnostic(message, { repeats });
    }
  }

  #listedResults(matchCount: number): ListedResults {
    // With --show, the line of an unchanged object has values that the user asked for.
    return new ListedResults(matchCount, { listsEverything: this.#terminal.verbose || this.#output.shown.length > 0 });
  }

  #printCountsAndReasons(results: ObjectResult[], rules: NamedRule[], variesBy: VaryingNameParts): void {
    const withNamespace = variesBy.namespaces;
    const byContext = variesBy.contexts === false ? [] : countByContext(results);
    for (const line of [...byContext, ...countByRule(results, rules, withNamespace)]) this.note(line);
    this.printHeldDiagnostics();
    for (const result of ['failed', 'skipped'] as const) {
      for (const message of formatReasons(results, result, withNamespace)) this.#terminal.printDiagnostic(message);
    }
    for (const line of describeCanaryKinds(results)) this.note(line);
  }

  #outputWarnings({ contexts, namespaces }: VaryingNameParts): Diagnostic[] {
    if (this.#output.output !== 'name' || !(contexts || namespaces)) return [];
    return [warning('ambiguous-names', { across: contexts ? 'contexts' : 'namespaces' })];
  }

  #showWriteProgress(progress: WriteProgress): void {
    this.#terminal.startProgress(() => {
      const wait = progress.currentWait();
      return escapeForTerminal(
        wait
          ? describeBatchEvent(wait)
          : `${progress.dryRun ? 'Checked' : 'Patched'} ${progress.done} of ${progress.total}`,
      );
    });
    this.#signal.addEventListener('abort', () => {
      if (progress.currentWait()) return;
      const journal = progress.journalFile ? ` The journal is ${progress.journalFile}` : '';
      this.note(`Waiting for the patches in flight. Signal again to quit at once.${journal}`);
    });
  }
}
