import { setMaxListeners } from 'node:events';
import { exitCodes } from './errors.ts';

export type StopSignal = 'SIGINT' | 'SIGTERM';

/**
 * Returns an AbortSignal that aborts on the first SIGINT or SIGTERM, with that name as its reason. A second SIGINT or
 * SIGTERM ends the process at once.
 */
export function watchSignals(): AbortSignal {
  const controller = new AbortController();
  // The credential plugin of each cluster may add a listener, and Node warns about more than ten listeners.
  setMaxListeners(0, controller.signal);
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    process.on(name, () => {
      if (controller.signal.aborted) process.exit(exitCodes[name]);
      controller.abort(name);
    });
  }
  return controller.signal;
}

/**
 * Waits for `work`, but resolves to undefined as soon as `signal` aborts. The work itself is not cancelled, so use this
 * only for work that writes nothing.
 */
export function unlessInterrupted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value | undefined> {
  return new Promise((resolve, reject) => {
    work.then(resolve, reject);
    if (signal.aborted) resolve(undefined);
    signal.addEventListener('abort', () => resolve(undefined));
  });
}
