import { quoted } from '../text/wording.ts';
import { UsageError } from './errors.ts';

/** Node's timers fire at once if they are given a longer delay than this. */
const MAX_TIMER_MS = 2 ** 31 - 1;
const MS_PER_UNIT: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

export function parseCount(flag: string, text: string | undefined, min = 0, max = 1e9): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new UsageError(`${flag} cannot be ${quoted(text)}`, `Give a whole number from ${min} to ${max}.`);
}

export function parseRate(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d*\.?\d+$/.test(text) && Number(text) >= 0.001) return Number(text);
  throw new UsageError(`${flag} cannot be ${quoted(text)}`, 'Give a number above 0, such as 20 or 0.5.');
}

/** Parses a Go duration such as `1m30s`, or a plain number of seconds, and returns milliseconds. */
export function parseDuration(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const duration = /^\d+$/.test(text) ? `${text}s` : text;
  const parts = [...duration.matchAll(/(\d*\.?\d+)(ns|us|µs|ms|s|m|h)/gy)];
  if (parts.map(([part]) => part).join('') !== duration) {
    throw new UsageError(`${flag} cannot be ${quoted(text)}`, 'Give a duration such as 10s or 1m30s.');
  }
  const total = parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (MS_PER_UNIT[unit] ?? 0), 0);
  return Math.min(Math.ceil(total), MAX_TIMER_MS);
}
