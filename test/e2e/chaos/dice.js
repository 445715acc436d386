import { createHash } from 'node:crypto';

/** A throw depends only on the seed and on what it is for, so the order in which requests arrive does not shift it. */
export function diceOf(...purpose) {
  const roll = (what) => createHash('sha256').update([purpose, what].join()).digest().readUInt32BE() / 2 ** 32;
  const below = (what, limit) => Math.floor(roll(what) * limit);
  return {
    below,
    chance: (what, share) => roll(what) < share,
    pick: (what, choices) => choices[below(what, choices.length)],
    for: (...more) => diceOf(...purpose, ...more),
  };
}
