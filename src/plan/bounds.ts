import { counted } from '../wording.ts';
import type { Plan } from './plan.ts';

export interface Bounds {
  least?: number;
  most?: number;
}

/** Why a plan must not be carried out, if its number of matches says so. */
export function objectionTo({ items, problems }: Plan<unknown>, { least, most }: Bounds): string | undefined {
  if (least === undefined && most === undefined) return undefined;
  if (problems.length > 0) return 'the search was incomplete, so the number of matches cannot be checked';
  const matched = `${counted(items.length, 'object')} matched`;
  if (least !== undefined && items.length < least) return `${matched}, fewer than --min-matches ${least}`;
  if (most !== undefined && items.length > most) return `${matched}, more than --max-matches ${most}`;
  return undefined;
}
