import { fstatSync, writeFileSync } from 'node:fs';
import { styleText } from 'node:util';
import type { Ora } from 'ora';
import { escapeForTerminal } from '../text/printable.ts';
import { errorMessage, exitCodes, RunError, systemErrorCode, UsageError } from '../util/errors.ts';
import { chooseHints, type FormattedDiagnostic } from './diagnostics.ts';

const PROGRESS_INTERVAL_MS = 80;

export type StyleText = (style: 'bold' | 'red' | 'green' | 'yellow', text: string) => string;
type Streams = Pick<NodeJS.Process, 'stdin' | 'stdout' | 'stderr' | 'env'>;

/** Writes results to stdout and everything else to stderr. It escapes control characters in all but the results. */
export class Terminal {
  verbose = false;
  /** The stream for notes, warnings and errors. */
  notesTo: 'stdout' | 'stderr' = 'stderr';
  /** GitHub Actions also runs the workflow commands that it finds on stderr, so a note must not look like one. */
  escapesWorkflowCommands = false;
  readonly paint: StyleText;
  readonly #streams: Streams;
  readonly #isScreen: boolean;
  readonly #printsToFile: boolean;
  readonly #printedWarnings = new Set<string>();
  #heldDiagnostics?: string[];
  #spinner?: Ora;
  #progressTimer?: NodeJS.Timeout;
  #spinnerPauses = 0;
  #outputError?: Error;

  constructor(streams: Streams) {
    const { stdout, stderr, env } = streams;
    this.#streams = streams;
    this.#isScreen = Boolean(stdout.isTTY && stderr.isTTY) && env.TERM !== 'dumb';
    this.#printsToFile = fstatSync(stdout.fd).isFile();
    this.paint = this.#isScreen && !env.NO_COLOR ? (style, text) => styleText(style, text) : (_style, text) => text;
    // A program such as `head` closes the pipe early, and that must not stop an edit halfway.
    stdout.on('error', (error) => {
      this.#outputError ??= error;
    });
    stderr.on('error', () => {});
  }

  /** The width of the screen, if stdout is a terminal. */
  get columns(): number | undefined {
    return this.#streams.stdout.columns || undefined;
  }

  get printsToScreen(): boolean {
    return Boolean(this.#streams.stdout.isTTY);
  }

  get showsProgress(): boolean {
    return this.#spinner !== undefined;
  }

  get canAsk(): boolean {
    return Boolean(this.#streams.stdin.isTTY && this.#streams.stderr.isTTY);
  }

  /** Writes the text as it is. The caller must have escaped its control characters. */
  print(text: string, to: 'stdout' | 'stderr' = 'stdout'): void {
    if (text === '' || (to === 'stdout' && this.#outputError)) return;
    this.#spinner?.clear();
    if (to === 'stdout' && this.#printsToFile) this.#printToFile(text);
    else this.#streams[to].write(text);
  }

  /** For results that cannot be printed. The run goes on, and `flush` reports the error. */
  failAtEnd(error: Error): void {
    this.#outputError ??= error;
  }

  note(line: string): void {
    this.print(`${this.#escape(line)}\n`, this.notesTo);
  }

  /** Delays warnings and errors, so that a long preview does not push them off the screen. */
  holdDiagnostics(): void {
    this.#heldDiagnostics ??= [];
  }

  printHeldDiagnostics(): void {
    const held = this.#heldDiagnostics ?? [];
    this.#heldDiagnostics = undefined;
    this.print(held.join(''), this.notesTo);
  }

  /** The same warning is printed only once, unless `repeats` is set. */
  printDiagnostic({ severity, code, message, hints }: FormattedDiagnostic, { repeats = false } = {}): void {
    if (severity === 'warning') {
      if (this.#printedWarnings.has(message) && !repeats) return;
      this.#printedWarnings.add(message);
    }
    const label = severity === 'warning' ? this.paint('yellow', 'Warning:') : this.paint('red', 'error:');
    const lines = [
      `${label} ${this.#escape(message)}${code ? ` [${code}]` : ''}`,
      ...hints.map((hint) => `  ${this.#escape(hint)}`),
    ];
    this.#printOrHold(`${lines.join('\n')}\n`);
  }

  /** A note that is delayed with the warnings. */
  advise(line: string): void {
    this.#printOrHold(`${this.#escape(line)}\n`);
  }

  #printOrHold(text: string): void {
    if (this.#heldDiagnostics) this.#heldDiagnostics.push(text);
    else this.print(text, this.notesTo);
  }

  prepareForFatalError(): void {
    this.stopProgress();
    this.notesTo = 'stderr';
    this.printHeldDiagnostics();
  }

  /** Prints an error that ended the run, and returns the exit code for it. */
  fatalError(error: unknown): number {
    this.prepareForFatalError();
    const hints =
      error instanceof RunError
        ? chooseHints(error.hints, error.location !== undefined)
        : ['Run again with -v 1 for details.'];
    this.printDiagnostic({ severity: 'error', message: errorMessage(error), hints });
    if (this.verbose && error instanceof Error) for (const line of error.stack?.split('\n') ?? []) this.note(line);
    return error instanceof UsageError ? exitCodes.usage : exitCodes.failed;
  }

  async confirm(question: string, signal: AbortSignal): Promise<boolean> {
    const { createInterface } = await import('node:readline');
    this.print(`${this.paint('bold', escapeForTerminal(question))} [y/N] `, 'stderr');
    // With `terminal: false` the terminal stays in line mode, so Ctrl-C still sends a signal.
    for await (const answer of createInterface({ input: this.#streams.stdin, terminal: false, signal })) {
      return /^y(es)?$/i.test(answer.trim());
    }
    this.print('\n', 'stderr');
    return false;
  }

  /** Loads the spinner's library, but only if a spinner can be shown. */
  async enableProgress(): Promise<void> {
    const { stderr, env } = this.#streams;
    if (!this.#isScreen || !stderr.columns || this.verbose) return;
    const { default: ora } = await import('ora');
    // Discarding input would also discard Ctrl-C, and the answer to a credential plugin's prompt.
    this.#spinner = ora({
      stream: stderr,
      isEnabled: true,
      discardStdin: false,
      hideCursor: false,
      color: !env.NO_COLOR && 'cyan',
    });
  }

  startProgress(describe: () => string): void {
    const spinner = this.#spinner;
    if (!spinner) return;
    this.stopProgress();
    spinner.start(describe());
    this.#progressTimer = setInterval(() => {
      spinner.text = describe();
    }, PROGRESS_INTERVAL_MS);
  }

  stopProgress(): void {
    clearInterval(this.#progressTimer);
    this.#progressTimer = undefined;
    if (this.#spinner?.isSpinning) this.#spinner.stop();
  }

  /** Hides the spinner while another program, such as a credential plugin, uses the terminal. */
  async withoutSpinner<Value>(use: () => Promise<Value>): Promise<Value> {
    this.#spinnerPauses++;
    if (this.#progressTimer) this.#spinner?.stop();
    try {
      return await use();
    } finally {
      if (--this.#spinnerPauses === 0 && this.#progressTimer) this.#spinner?.start();
    }
  }

  /** Waits until all output is written. Returns false if results were lost, unless the reader closed the pipe itself. */
  async flush(): Promise<boolean> {
    const drained = (stream: NodeJS.WriteStream) =>
      new Promise<Error | null | undefined>((resolve) => stream.write('', resolve));
    const lastError = await drained(this.#streams.stdout);
    const error = this.#outputError ?? lastError;
    const isLost = error && !['EPIPE', 'ECONNRESET', 'EOF'].includes(systemErrorCode(error) ?? '');
    if (isLost)
      this.printDiagnostic({
        severity: 'error',
        message: `cannot write the results: ${errorMessage(error)}`,
        hints: [],
      });
    await drained(this.#streams.stderr);
    return !isLost;
  }

  /** Node's stream for a file does not notice when only a part of the text is written, as on a full disk. */
  #printToFile(text: string): void {
    try {
      writeFileSync(this.#streams.stdout.fd, text);
    } catch (error) {
      this.#outputError = error as Error;
    }
  }

  #escape(line: string): string {
    const text = escapeForTerminal(line);
    return this.escapesWorkflowCommands
      ? text.replace(/^(\s*):(?=:)/, '$1\\u003a').replaceAll('##[', '##\\u005b')
      : text;
  }
}
