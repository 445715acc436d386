/** Tracing built objects to their sources: each code, with the details that its message needs. */
export interface TracesCodes {
  'build-not-traced': { build: string; cause: string };
}
