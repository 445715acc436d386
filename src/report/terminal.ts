import { fstatSync, writeFileSync } from 'node:fs';
import { styleText } from 'node:util';
import type { Ora } from 'ora';
import { printable } from '../text/printable.ts';
import { errorMessage, type Notice, systemErrorCode } from '../util/errors.ts';

const PROGRESS_INTERVAL_MS = 80;

export type Paint = (style: 'bold' | 'red' | 'green' | 'yellow', text: string) => string;

type Streams = Pick<NodeJS.Process, 'stdin' | 'stdout' | 'stderr' | 'env'>;

/** Results go to stdout, and all else to stderr, where every line is made printable. */
export class Terminal {
  verbose = false;
  /** Where all but the results goes. */
  notesTo: 'stdout' | 'stderr' = 'stderr';
  readonly paint: Paint;
  readonly #streams: Streams;
  readonly #isScreen: boolean;
  readonly #printsToFile: boolean;
  readonly #warned = new Set<string>();
  #held?: string[];
  #spinner?: Ora;
  #ticker?: NodeJS.Timeout;
  #borrowers = 0;
  #outputError?: Error;

  constructor(streams: Streams) {
    const { stdout, stderr, env } = streams;
    this.#streams = streams;
    this.#isScreen = Boolean(stdout.isTTY && stderr.isTTY) && env.TERM !== 'dumb';
    this.#printsToFile = fstatSync(stdout.fd).isFile();
    this.paint = this.#isScreen && !env.NO_COLOR ? (style, text) => styleText(style, text) : (_style, text) => text;
    // A reader that leaves early, such as `head`, must not stop an edit.
    stdout.on('error', (error) => {
      this.#outputError ??= error;
    });
    stderr.on('error', () => {});
  }

  /** The screen's width, where the results go to one. */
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

  /** Writes results, which the caller has made printable. */
  print(text: string, to: 'stdout' | 'stderr' = 'stdout'): void {
    if (text === '' || (to === 'stdout' && this.#outputError)) return;
    this.#spinner?.clear();
    if (to === 'stdout' && this.#printsToFile) this.#printToFile(text);
    else this.#streams[to].write(text);
  }

  /** Has the run go on, and fail with this cause at its end. */
  loseResults(error: Error): void {
    this.#outputError ??= error;
  }

  note(line: string): void {
    this.print(`${printable(line)}\n`, this.notesTo);
  }

  /** Keeps warnings and errors back, so that they do not scroll away behind a preview. */
  hold(): void {
    this.#held ??= [];
  }

  release(): void {
    const held = this.#held ?? [];
    this.#held = undefined;
    this.print(held.join(''), this.notesTo);
  }

  /** Shows each warning once, unless it is to come `again`. */
  warn(notice: Notice, { again = false } = {}): void {
    if (again || !this.#warned.has(notice.message)) this.#announce(this.paint('yellow', 'Warning:'), notice);
    this.#warned.add(notice.message);
  }

  error(notice: Notice): void {
    this.#announce(this.paint('red', 'error:'), notice);
  }

  async confirm(question: string, signal: AbortSignal): Promise<boolean> {
    const { createInterface } = await import('node:readline');
    this.print(`${this.paint('bold', printable(question))} [y/N] `, 'stderr');
    // Left in the terminal's own line mode, so that Ctrl-C stays a signal.
    for await (const answer of createInterface({ input: this.#streams.stdin, terminal: false, signal })) {
      return /^y(es)?$/i.test(answer.trim());
    }
    this.print('\n', 'stderr');
    return false;
  }

  /** Loads the spinner, only where one will be shown. */
  async enableProgress(): Promise<void> {
    const { stderr, env } = this.#streams;
    if (!this.#isScreen || !stderr.columns || this.verbose) return;
    const { default: ora } = await import('ora');
    // Discarding input would also swallow Ctrl-C and a credential plugin's prompt.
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
    this.#ticker = setInterval(() => {
      spinner.text = describe();
    }, PROGRESS_INTERVAL_MS);
  }

  stopProgress(): void {
    clearInterval(this.#ticker);
    this.#ticker = undefined;
    if (this.#spinner?.isSpinning) this.#spinner.stop();
  }

  /** Keeps the spinner off the screen while another program uses it. */
  async lend<Value>(use: () => Promise<Value>): Promise<Value> {
    this.#borrowers++;
    if (this.#ticker) this.#spinner?.stop();
    try {
      return await use();
    } finally {
      if (--this.#borrowers === 0 && this.#ticker) this.#spinner?.start();
    }
  }

  /** Waits for both streams. Returns false if results were lost other than to a reader that left. */
  async flush(): Promise<boolean> {
    const drained = (stream: NodeJS.WriteStream) =>
      new Promise<Error | null | undefined>((resolve) => stream.write('', resolve));
    const lastError = await drained(this.#streams.stdout);
    const error = this.#outputError ?? lastError;
    const lost = error && !['EPIPE', 'ECONNRESET', 'EOF'].includes(systemErrorCode(error) ?? '');
    if (lost) this.error({ message: `cannot write the results: ${errorMessage(error)}` });
    await drained(this.#streams.stderr);
    return !lost;
  }

  /** Node's own stream for a file takes a short write for a whole one. */
  #printToFile(text: string): void {
    try {
      writeFileSync(this.#streams.stdout.fd, text);
    } catch (error) {
      this.#outputError = error as Error;
    }
  }

  #announce(label: string, { message, hints = [] }: Notice): void {
    const text = `${label} ${printable(message)}\n${hints.map((hint) => `  ${printable(hint)}\n`).join('')}`;
    if (this.#held) this.#held.push(text);
    else this.print(text, this.notesTo);
  }
}
