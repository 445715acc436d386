import type { Reason } from '../../model/diagnostics/diagnostic.ts';

/** Thrown when one object or annotation map cannot be edited. The others in its file are still edited. */
export class EditRefusedError extends Error {
  readonly reason: Reason;

  constructor(reason: Reason) {
    super(reason.code);
    this.reason = reason;
  }
}
