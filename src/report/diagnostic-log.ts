import { type Code, type Diagnostic, diagnostic } from '../model/diagnostics/diagnostic.ts';
import type { ObjectResult } from '../model/object-result.ts';

/** The value of `--warnings-as-errors`. */
export type WarningsAsErrors = 'all' | Set<Code>;

/** Keeps the diagnostics of a run, for `-o sarif`, `-o github` and `--warnings-as-errors`. */
export class DiagnosticLog {
  readonly #diagnostics = new Set<Diagnostic>();
  readonly #warningsAsErrors?: WarningsAsErrors;

  constructor(warningsAsErrors: WarningsAsErrors | undefined) {
    this.#warningsAsErrors = warningsAsErrors;
  }

  add(diagnostics: Diagnostic[]): void {
    for (const added of diagnostics) this.#diagnostics.add(added);
  }

  /** A warning that `--warnings-as-errors` counts has the severity `error` here. */
  get all(): Diagnostic[] {
    return [...this.#diagnostics].map((logged) =>
      this.isFailingWarning(logged) ? { ...logged, severity: 'error' } : logged,
    );
  }

  get failingWarningCodes(): Code[] {
    if (!this.#warningsAsErrors) return [];
    return [...new Set([...this.#diagnostics].flatMap((logged) => (this.isFailingWarning(logged) ? logged.code : [])))];
  }

  isFailingWarning({ severity, code }: Diagnostic): boolean {
    const chosen = this.#warningsAsErrors;
    if (severity !== 'warning' || !chosen) return false;
    // The user asked for --limit, and a run that a warning stopped has that warning already.
    return chosen === 'all' ? code !== 'beyond-limit' && code !== 'stopped-by-warning' : chosen.has(code);
  }
}

/** An error for each object that failed, and a warning for each that was skipped. */
export function diagnosticsOfResults(objects: ObjectResult[]): Diagnostic[] {
  return objects.flatMap(({ ref, result, reason }) => {
    if (!reason || (result !== 'failed' && result !== 'skipped')) return [];
    return diagnostic(result === 'failed' ? 'error' : 'warning', reason, { objects: [ref] });
  });
}
