import path from 'node:path';
import { type ChartDefault, ChartDefaults } from '../manifests/helm/chart-defaults.ts';
import { locateInValues, type ValuesLocation } from '../manifests/helm/values-location.ts';
import { manifestOfOwnMap } from '../manifests/nested/enclosing-object.ts';
import { describeNestedPath } from '../manifests/nested/nested-path.ts';
import { realPathOf } from '../manifests/read/related-files.ts';
import { type Reason, reason } from '../model/diagnostics/diagnostic.ts';
import type { ObjectRef } from '../model/object.ts';
import type { ObjectResult } from '../model/object-result.ts';
import type { Advisor } from '../plan/advisor.ts';
import { isKustomization, positionOfChangedMap } from '../sources/manifests/changed-maps.ts';
import type { ManifestTarget } from '../sources/manifests/manifest-target.ts';
import { groupBy } from '../util/group-by.ts';
import { warningsForPlanned } from './planned-matches.ts';

/** Warns when a key is removed from Helm values, or renamed there, because the chart's default for it then applies. */
export function helmDefaultsAdvisor(): Advisor<ManifestTarget> {
  const removals: { ref: ObjectRef; location: ValuesLocation; key: string }[] = [];
  return {
    checkObject({ ref, writeTarget }, evaluation) {
      if (evaluation?.result !== 'planned' || manifestOfOwnMap(writeTarget)) return undefined;
      const removed = evaluation.changes.filter(({ to, deletion }) => to === null && deletion !== 'added');
      if (!removed[0]) return undefined;
      const position = positionOfChangedMap(writeTarget, removed[0]);
      const location = locateInValues(writeTarget.file.path, position, isKustomization(writeTarget, position));
      // In a patch, `null` deletes the key of the base, and never reaches Helm.
      const keys = removed.flatMap(({ key, deletion }) => (deletion && position.isPatch ? [] : key));
      if (location) for (const key of keys) removals.push({ ref, location, key });
      return undefined;
    },
    async checkPlan(matches) {
      if (removals.length === 0) return [];
      const charts = new ChartDefaults();
      const isRemovedToo = removalTestFor(matches);
      const notes: { ref: ObjectRef; cause: Reason }[] = [];
      for (const { ref, location, key } of removals) {
        const defaults = await charts.find(location.chart, [...location.path, key], location.isChartDefault);
        const known = defaults.filter((found) => found !== 'unknown').find((found) => !isRemovedToo(found));
        if (!known && !defaults.includes('unknown')) continue;
        const defaultFile = known && path.relative('', known.file);
        notes.push({ ref, cause: reason('helm-default-uncovered', { key, defaultFile }) });
      }
      return warningsForPlanned(notes, matches);
    },
  };
}

/** Returns a test of whether the run also removes the key from the chart's own values. */
function removalTestFor(matches: ObjectResult[]): (found: ChartDefault) => boolean {
  const inValues = matches.filter(({ result, ref }) => result === 'planned' && ref.file?.endsWith('values.yaml'));
  const byMap = groupBy(inValues, ({ ref }) => `${realPathOf(ref.file as string)} ${ref.path}`);
  return ({ file, path: keyPath }) =>
    (byMap.get(`${realPathOf(file)} ${describeNestedPath([keyPath.slice(0, -1)])}`) ?? []).some(({ changes }) =>
      changes.some(({ key, to }) => key === keyPath.at(-1) && to === null),
    );
}
