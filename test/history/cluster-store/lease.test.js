import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { RunLease } from '../../../src/history/cluster-store/lease.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

async function heldLease(patch) {
  const lease = new RunLease({ create: async () => '1', patch }, 'run');
  expect(await lease.take()).toBe(true);
  return lease;
}

test('a Lease is kept while some renewals succeed', async () => {
  let count = 0;
  const lease = await heldLease(async () => (++count % 3 === 0 ? String(count) : Promise.reject(new Error('down'))));
  await vi.advanceTimersByTimeAsync(300_000);
  expect(lease.lostSignal.aborted).toBe(false);
});

test.for([
  ['fail', () => Promise.reject(new Error('down')), 'it was not renewed for 20s: down'],
  ['hang', () => new Promise(() => {}), 'it was not renewed for 20s'],
])('a Lease is given up before it expires if its renewals %s', async ([, patch, cause]) => {
  const lease = await heldLease(patch);
  await vi.advanceTimersByTimeAsync(19_999);
  expect(lease.lostSignal.aborted).toBe(false);
  await vi.advanceTimersByTimeAsync(1);
  expect(lease.lostSignal.reason).toBe(cause);
});

test('a machine that has slept gives up its Lease before any timer runs', async () => {
  const lease = await heldLease(async () => '2');
  vi.setSystemTime(Date.now() + 60_000);
  lease.checkDeadline();
  expect(lease.lostSignal.aborted).toBe(true);
});
