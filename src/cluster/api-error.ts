import { tryParseJson } from '../formats/json.ts';
import { errorMessage, RunError, systemErrorCode } from '../util/errors.ts';
import type { HttpResponse } from './transport.ts';

/** The Kubernetes `Status` object in the body of an error response. */
interface StatusBody {
  kind?: string;
  message?: string;
  reason?: string;
  metadata?: { continue?: string };
}

/** With these system error codes, the request certainly did not reach the server. */
const NOT_CONNECTED_CODES = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN']);
/** A retry cannot fix these system errors: a bad certificate, or a request that Node refuses to send. */
const PERMANENT_ERROR_CODE = /CERT|^ERR_(TLS|SSL|OSSL|INVALID)_|^UNABLE_TO_|^EPROTO$/;
/** An admission webhook or policy can deny a request with any status code, so only the server's text shows a denial. */
const ADMISSION_DENIAL = /^admission webhook ".*" denied the request|ValidatingAdmissionPolicy '.*' .*denied request/s;
/** The server reports a timeout of etcd or of an aggregated API as an ordinary 5xx error, so only its text shows one. */
const BACKEND_TIMEOUT = /timed out|timeout|error trying to reach/i;

/** A failed request to the API server. Its fields say whether a retry can help, and whether a patch may be stored. */
export class ApiError extends RunError {
  /** The HTTP status code. It is absent if no response arrived. */
  status?: number;
  /** The `reason` in the server's Status object, such as `NotFound`. It is absent if admission control denied the request. */
  reason?: string;
  /** True if the same request might succeed later. */
  isTransient = false;
  /** True if the server may have applied the request, even though we received an error. */
  mayHaveBeenApplied = false;
  /** True if the server may still be working on the request, as after a timeout, and so may apply it later. */
  mayStillBeApplied = false;
  retryAfterMs?: number;
  /** When a list's continue token has expired, the server may offer this new token to continue the list. */
  continueToken?: string;

  get isServiceUnavailable(): boolean {
    return this.status === 503 || systemErrorCode(this.cause) === 'ETIMEDOUT';
  }

  /** True if a patch failed because the object was changed, deleted or recreated after we read it. */
  get isPreconditionFailure(): boolean {
    const { reason, message } = this;
    // If only the uid differs, the server gives the general reason `Invalid`, so we look for the field in its text.
    return reason === 'Conflict' || reason === 'NotFound' || (reason === 'Invalid' && message.includes('metadata.uid'));
  }

  static fromResponse({ status, headers, text }: HttpResponse): ApiError {
    const body = tryParseJson(text) as StatusBody | undefined;
    const message = status === 401 ? 'the server did not accept the credentials (401 Unauthorized)' : body?.message;
    const error = new ApiError(
      (message && removeQuotedObject(message)) ||
        `the server, or a proxy in front of it, answered with status ${status}`,
      status === 401 ? 'Log in again, or check --context and --user.' : undefined,
    );
    error.status = status;
    const serverMessage = message ? error.message : '';
    if (ADMISSION_DENIAL.test(serverMessage)) return error;

    error.reason = body?.reason;
    error.isTransient = status === 429 || status === 408 || (status >= 500 && status !== 501);
    // Nothing is stored if the server cannot call a webhook. That is a plain 500 error, so only its text shows it.
    error.mayHaveBeenApplied = status >= 500 && !serverMessage.includes('failed calling webhook');
    // After a gateway has answered with an error, the API server behind it may still be working on the request.
    const isFromGateway = body?.kind !== 'Status' || status === 502 || status === 504;
    error.mayStillBeApplied = error.mayHaveBeenApplied && (isFromGateway || BACKEND_TIMEOUT.test(serverMessage));
    error.retryAfterMs = Number(headers['retry-after']) * 1000 || undefined;
    error.continueToken = body?.metadata?.continue;
    return error;
  }

  static fromNetworkError(cause: unknown, server: string): ApiError {
    const code = systemErrorCode(cause) ?? '';
    const isPermanent = PERMANENT_ERROR_CODE.test(code);
    const hint = isPermanent
      ? 'Check the certificate authority, the server name and the credentials.'
      : 'Check the network, and that the cluster is up.';
    const error = new ApiError(`no usable answer from ${server}: ${errorMessage(cause).trim() || code}`, hint);
    error.cause = cause;
    error.isTransient = !isPermanent;
    error.mayHaveBeenApplied = error.mayStillBeApplied = !isPermanent && !NOT_CONNECTED_CODES.has(code);
    return error;
  }
}

/**
 * The server's message quotes the whole object when it cannot decode a patch, and the whole spec when the spec is
 * immutable. The quoted part is long and may contain secrets. It is not in a separate field, so we cut it from the text.
 */
function removeQuotedObject(message: string): string {
  return message
    .replace(
      /^.*?patch: Invalid value: "[^"\\]*(?:\\.[^"\\]*)*": /s,
      'the patch is not valid for this kind of object: ',
    )
    .replace(/Invalid value: [\w.&]*\{.*\}: /s, '')
    .replace(/(pod updates may not change fields other than [^\n]*)\n.*/s, '$1');
}

/** The request was not sent, because the circuit breaker has seen too many failures. */
export class RequestNotAttemptedError extends ApiError {}

/** The request was not sent, because the run was stopped first, for example by Ctrl-C. */
export class RequestInterruptedError extends ApiError {}
