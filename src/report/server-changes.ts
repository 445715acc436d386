import type { Outcome } from '../model/decision.ts';
import { describePath } from '../model/server-changes.ts';
import { printable } from '../text/printable.ts';
import { cut, WIDEST_COLUMN } from './columns.ts';
import { NONE } from './values.ts';

/** What a patch changes below `spec` besides its own changes. Before the patch, only an undo knows of any. */
export function otherChangesOf({ result, serverChanges, restores }: Outcome) {
  const changes = serverChanges ?? (result === 'planned' ? restores : undefined);
  return changes?.map(({ path, from, to }) => ({ path: describePath(path), from, to }));
}

export function describeOtherChanges(outcome: Outcome): string[] {
  const restored = outcome.restores?.map(({ path }) => describePath(path));
  const show = (value: unknown) => (value === null ? NONE : cut(JSON.stringify(value), WIDEST_COLUMN));
  return (otherChangesOf(outcome) ?? []).map(({ path, from, to }) => {
    const cause = restored?.includes(path) ? 'restored too' : 'changed by the server';
    return printable(`  ~ ${path}: ${show(from)} → ${show(to)} (${cause})`);
  });
}
