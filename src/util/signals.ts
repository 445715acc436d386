import { setMaxListeners } from 'node:events';
import { exitCodes } from './errors.ts';

export type StopSignal = 'SIGINT' | 'SIGTERM';

/** Aborts on the first SIGINT or SIGTERM, with its name as the reason. A second one quits at once. */
export function watchSignals(): AbortSignal {
  const controller = new AbortController();
  // Each cluster's credential plugin may listen.
  setMaxListeners(0, controller.signal);
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    process.on(name, () => {
      if (controller.signal.aborted) process.exit(exitCodes[name]);
      controller.abort(name);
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
