/** Something to tell the user: a cause, then lines that say what to do about it. */
export interface Notice {
  message: string;
  hints?: string[];
}

/** A failure that the program expects, and reports without a stack trace. */
export class RunError extends Error implements Notice {
  readonly hints: string[];

  constructor(message: string, ...hints: (string | undefined)[]) {
    super(message);
    this.hints = hints.filter((hint) => hint !== undefined);
  }
}

/** The command line or an input file is wrong, and nothing was written. */
export class UsageError extends RunError {}

export const exitCodes = { done: 0, failed: 1, usage: 2, unexpected: 3, SIGINT: 130, SIGTERM: 143 } as const;

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT`-style code of a system error. */
export function systemErrorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
