import { setMaxListeners } from 'node:events';
import { exitCodes } from '../errors.ts';

/** Aborts on the first SIGINT or SIGTERM, with the exit code as its reason. A second one quits at once. */
export function watchSignals(): AbortSignal {
  const controller = new AbortController();
  // Every request that waits for its turn listens.
  setMaxListeners(0, controller.signal);
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    process.on(name, () => {
      if (controller.signal.aborted) process.exit(exitCodes[name]);
      controller.abort(exitCodes[name]);
    });
  }
  return controller.signal;
}

/** For work that writes nothing, and so can be abandoned. Resolves to undefined after a signal. */
export function unlessInterrupted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value | undefined> {
  return new Promise((resolve, reject) => {
    work.then(resolve, reject);
    if (signal.aborted) resolve(undefined);
    signal.addEventListener('abort', () => resolve(undefined));
  });
}
