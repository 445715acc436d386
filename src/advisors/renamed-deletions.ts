import type { MapOwner } from '../manifests/nested/map-owner.ts';
import { reason } from '../model/diagnostics/diagnostic.ts';
import type { ObjectRef } from '../model/object.ts';
import type { Advisor } from '../plan/advisor.ts';
import { ownerOfChange } from '../sources/manifests/changed-maps.ts';
import type { ManifestTarget } from '../sources/manifests/manifest-target.ts';
import { groupBy } from '../util/group-by.ts';
import { warningsForPlanned } from './planned-matches.ts';

type Identity = Pick<MapOwner, 'kind' | 'name'>;

/** Warns when a patch's deletion is renamed and its base is not, because the overlay then gets the base's old key. */
export function renamedDeletionAdvisor(): Advisor<ManifestTarget> {
  const deletions: (Identity & { ref: ObjectRef; key: string })[] = [];
  const removalsInBases: (Identity & { key: string })[] = [];
  return {
    checkObject({ ref, writeTarget }, evaluation) {
      if (evaluation?.result !== 'planned') return undefined;
      for (const change of evaluation.changes) {
        const { key, to, deletion, renamedTo } = change;
        if (to !== null || deletion === 'added') continue;
        const { kind, name, isPatch } = ownerOfChange(writeTarget, change);
        if (!isPatch) removalsInBases.push({ kind, name, key });
        else if (deletion && renamedTo) deletions.push({ kind, name, key, ref });
      }
      return undefined;
    },
    checkPlan(matches) {
      const basesByKey = groupBy(removalsInBases, ({ key }) => key);
      const notes = deletions
        .filter((patch) => !basesByKey.get(patch.key)?.some((base) => mayBeBaseOf(patch, base)))
        .map(({ ref }) => ({ ref, cause: reason('patch-depends-on-base', { affects: 'deletion' }) }));
      return warningsForPlanned(notes, matches);
    },
  };
}

/** A layer in between may add a prefix or a suffix to the name, and the name of a target may be a regular expression. */
function mayBeBaseOf(patch: Identity, base: Identity): boolean {
  if (patch.kind && base.kind && patch.kind !== base.kind) return false;
  return !patch.name || !base.name || patch.name.includes(base.name) || /[*+?|([]/.test(patch.name);
}
