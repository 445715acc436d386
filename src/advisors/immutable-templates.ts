import type { PatchIndex } from '../manifests/kustomize/patch-index.ts';
import { manifestOfOwnMap } from '../manifests/nested/enclosing-object.ts';
import type { MapPosition } from '../manifests/nested/map-position.ts';
import { immutableFieldAt } from '../model/annotation-maps/immutable.ts';
import { type Reason, reason } from '../model/diagnostics/diagnostic.ts';
import { isInMetadata } from '../model/field.ts';
import type { ObjectRef } from '../model/object.ts';
import type { Advisor } from '../plan/advisor.ts';
import { positionOfChangedMap } from '../sources/manifests/changed-maps.ts';
import type { ManifestTarget } from '../sources/manifests/manifest-target.ts';
import { warningsForPlanned } from './planned-matches.ts';

/** Warns when an edit of a file changes a template that cannot be changed in an object that exists. */
export function immutableTemplateAdvisor({ targetsOf }: PatchIndex): Advisor<ManifestTarget> {
  const notes: { ref: ObjectRef; cause: Reason }[] = [];

  function typesOf(position: MapPosition, file: string): Pick<MapPosition, 'apiVersion' | 'kind'>[] {
    if (position.kind || !position.isPatch) return [position];
    // Only a StatefulSet has claim templates, so a target may leave out the kind.
    return position.path[1] === 'volumeClaimTemplates' ? [{ kind: 'StatefulSet' }] : targetsOf(file);
  }

  return {
    checkObject({ ref, writeTarget }, evaluation) {
      if (evaluation?.result !== 'planned') return undefined;
      // The changes of a nested map are all in one place, and an object's own metadata can always be changed.
      const { changes } = evaluation;
      const isObject = manifestOfOwnMap(writeTarget);
      for (const change of isObject ? changes.filter(({ field }) => !isInMetadata(field)) : changes.slice(0, 1)) {
        const position = positionOfChangedMap(writeTarget, change);
        if (position.path[0] !== 'spec') continue;
        for (const { apiVersion, kind: kinds = '' } of typesOf(position, writeTarget.file.path)) {
          // The kind of a target is a regular expression, such as `(Deployment|Job)`.
          for (const kind of kinds.split(/[|()]/)) {
            const field = immutableFieldAt(apiVersion, kind, position.path);
            if (field) notes.push({ ref, cause: reason('next-apply-may-fail', { kind, immutableField: field }) });
          }
        }
      }
      return undefined;
    },
    checkPlan: (matches) => warningsForPlanned(notes, matches),
  };
}
