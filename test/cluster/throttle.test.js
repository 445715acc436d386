import { expect, test } from 'vitest';
import { Throttle } from '../../src/cluster/throttle.ts';

/** Simulates a server that accepts `serverCapacity(round)` requests at once. Returns how many were sent in each round. */
async function simulate(rounds, serverCapacity) {
  const throttle = new Throttle();
  const sentPerRound = [];
  let inFlight = 0;
  const queueRequest = () => throttle.acquire(false).then(() => inFlight++);
  for (let worker = 0; worker < 32; worker++) queueRequest();
  for (let round = 0; round < rounds; round++) {
    await Promise.resolve();
    const sentCount = inFlight;
    sentPerRound.push(sentCount);
    inFlight = 0;
    // The 429 responses arrive before the successful responses.
    for (let position = sentCount; position > 0; position--) throttle.release(position > serverCapacity(round));
    for (let worker = 0; worker < sentCount; worker++) queueRequest();
  }
  return sentPerRound;
}

test('there is no limit while the server accepts every request', async () => {
  expect(new Set(await simulate(20, () => 100))).toEqual(new Set([32]));
});

test('the limit drops to what the server accepts, and a higher limit is tried only rarely', async () => {
  const [first, ...later] = await simulate(200, () => 3);
  expect([first, Math.min(...later), Math.max(...later)]).toEqual([32, 3, 4]);
  expect(later.filter((sentCount) => sentCount > 3).length).toBeLessThan(20);
});

test('the limit rises quickly when the server accepts more requests again', async () => {
  expect((await simulate(125, (round) => (round < 100 ? 3 : 100))).at(-1)).toBe(32);
});
