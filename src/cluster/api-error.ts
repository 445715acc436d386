import { tryParseJson } from '../formats/json.ts';
import { errorMessage, RunError, systemErrorCode } from '../util/errors.ts';
import type { Reply } from './transport.ts';

interface Status {
  kind?: string;
  message?: string;
  reason?: string;
  metadata?: { continue?: string };
}

const UNREACHED = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN']);
/** Waiting mends neither a certificate nor a request that Node refuses to send. */
const HOPELESS = /CERT|^ERR_(TLS|SSL|OSSL|INVALID)_|^UNABLE_TO_|^EPROTO$/;
/** A denial carries whatever status code its webhook or policy chose. */
const DENIAL = /^admission webhook ".*" denied the request|ValidatingAdmissionPolicy '.*' .*denied request/s;

/** A request that failed, and what that implies. */
export class ApiError extends RunError {
  /** The HTTP status, where an answer came. */
  status?: number;
  /** The API server's own name for the failure, such as `NotFound`. A denial has none. */
  reason?: string;
  /** Whether the same request might succeed later. */
  transient = false;
  /** Whether the server may have carried out the request all the same. */
  mayHaveLanded = false;
  /** Whether it was given up on, not refused, and so may yet be carried out. */
  mayStillLand = false;
  retryAfterMs?: number;
  /** Where an expired list can go on. */
  continueToken?: string;

  get unavailable(): boolean {
    return this.status === 503 || systemErrorCode(this.cause) === 'ETIMEDOUT';
  }

  /** Whether a patch's precondition failed. A wrong uid alone is reported as an invalid change of that field. */
  get isStale(): boolean {
    const { reason, message } = this;
    return reason === 'Conflict' || reason === 'NotFound' || (reason === 'Invalid' && message.includes('metadata.uid'));
  }

  static fromReply({ status, headers, text }: Reply): ApiError {
    const body = tryParseJson(text) as Status | undefined;
    const message = status === 401 ? 'the server did not accept the credentials (401 Unauthorized)' : body?.message;
    const error = new ApiError(
      (message && withoutObject(message)) || `the server, or a proxy before it, answered with status ${status}`,
      status === 401 ? 'Log in again, or check --context and --user.' : undefined,
    );
    error.status = status;
    if (DENIAL.test(error.message)) return error;

    error.reason = body?.reason;
    error.transient = status === 429 || status === 408 || (status >= 500 && status !== 501);
    error.mayHaveLanded = status >= 500 && !error.message.includes('failed calling webhook');
    // What a gateway answers says nothing of what the server behind it goes on to do.
    const isFromGateway = body?.kind !== 'Status' || status === 502 || status === 504;
    error.mayStillLand =
      error.mayHaveLanded && (isFromGateway || /timed out|timeout|error trying to reach/i.test(error.message));
    error.retryAfterMs = Number(headers['retry-after']) * 1000 || undefined;
    error.continueToken = body?.metadata?.continue;
    return error;
  }

  static fromNetwork(cause: unknown, server: string): ApiError {
    const code = systemErrorCode(cause) ?? '';
    const hopeless = HOPELESS.test(code);
    const hint = hopeless
      ? 'Check the certificate authority, the server name and the credentials.'
      : 'Check the network, and that the cluster is up.';
    const error = new ApiError(`no usable answer from ${server}: ${errorMessage(cause).trim() || code}`, hint);
    error.cause = cause;
    error.transient = !hopeless;
    error.mayHaveLanded = error.mayStillLand = !hopeless && !UNREACHED.has(code);
    return error;
  }
}

/** The server quotes the whole object when it cannot decode a patch, and a whole spec when that is immutable. */
function withoutObject(message: string): string {
  return message
    .replace(/^.*?patch: Invalid value: "[^"\\]*(?:\\.[^"\\]*)*": /s, 'the patch does not fit its kind: ')
    .replace(/Invalid value: [\w.&]*\{.*\}: /s, '')
    .replace(/(pod updates may not change fields other than [^\n]*)\n.*/s, '$1');
}

/** Thrown in place of sending a request, once the server has been given up on. */
export class NotAttemptedError extends ApiError {}

/** Thrown in place of a first try, after a signal. */
export class InterruptedError extends ApiError {}
