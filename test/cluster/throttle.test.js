import { expect, test } from 'vitest';
import { Throttle } from '../../src/cluster/throttle.ts';

/** Sends requests in rounds to a server that admits `seats(round)` at once, and returns each round's width. */
async function simulate(rounds, seats) {
  const throttle = new Throttle();
  const widths = [];
  let inFlight = 0;
  const queue = () => throttle.enter(false).then(() => inFlight++);
  for (let worker = 0; worker < 32; worker++) queue();
  for (let round = 0; round < rounds; round++) {
    await Promise.resolve();
    const width = inFlight;
    widths.push(width);
    inFlight = 0;
    // Refusals come back first.
    for (let seat = width; seat > 0; seat--) throttle.leave(seat > seats(round));
    for (let worker = 0; worker < width; worker++) queue();
  }
  return widths;
}

test('a server that refuses nothing is never held back', async () => {
  expect(new Set(await simulate(20, () => 100))).toEqual(new Set([32]));
});

test('it keeps to the seats that there are, and asks for more ever more rarely', async () => {
  const [first, ...later] = await simulate(200, () => 3);
  expect([first, Math.min(...later), Math.max(...later)]).toEqual([32, 3, 4]);
  expect(later.filter((width) => width > 3).length).toBeLessThan(20);
});

test('it is soon wide open again when the pressure ends', async () => {
  expect((await simulate(125, (round) => (round < 100 ? 3 : 100))).at(-1)).toBe(32);
});
