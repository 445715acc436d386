/** A place in a file that the user wrote. Lines count from 1. */
export interface FileLocation {
  file: string;
  line?: number;
  /** A spreadsheet column, such as `C`. */
  column?: string;
}

/** One line that says what to do. A hint has two forms if a rules file needs other words than a command line does. */
export type Hint = string | { commandLine: string; rulesFile?: string };

/** An expected error that ends the run. It is printed without a stack trace. */
export class RunError extends Error {
  readonly hints: Hint[];
  /** Where the wrong input is. It is printed before the message. Absent for the command line. */
  location?: FileLocation;

  constructor(message: string, ...hints: (Hint | undefined)[]) {
    super(message);
    this.hints = hints.filter((hint) => hint !== undefined);
  }

  /** Sets the location, unless the error has a more exact one already. */
  at(location: FileLocation | undefined): this {
    this.location ??= location;
    return this;
  }
}

/** The command line or an input file is wrong, and nothing was written. */
export class UsageError extends RunError {}

/** `unexpectedMatches` is for `--check`, `--min-matches` and `--max-matches`. */
export const exitCodes = { done: 0, failed: 1, usage: 2, unexpectedMatches: 3, SIGINT: 130, SIGTERM: 143 } as const;

/** The message of any thrown value, with its location if it has one. */
export function errorMessage(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error instanceof RunError && error.location
    ? `${describeLocation(error.location)}: ${error.message}`
    : error.message;
}

/** For example `teams.csv, line 4, column C`. */
export function describeLocation({ file, line, column }: FileLocation): string {
  return [file, line && `line ${line}`, column && `column ${column}`].filter(Boolean).join(', ');
}

/** The code of a system error, such as `ENOENT`. */
export function systemErrorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
