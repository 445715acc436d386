import type { BatchEvent } from '../model/health/batch-event.ts';
import { isUnhealthy, type ObjectHealth } from '../model/health/health.ts';
import { type ObjectRef, typeAndNameWithLocation } from '../model/object.ts';
import { countWithNoun, listFirstFew } from '../text/wording.ts';
import { groupBy } from '../util/group-by.ts';
import { describeHealthCause } from './messages/health-causes.ts';

const MAX_NAMES = 3;

/** One line of progress, such as `Batch 1 of 3: waiting for deployment.apps/web`. */
export function describeBatchEvent(event: BatchEvent): string {
  const name = event.batch === 'earlier-step' ? 'The earlier step' : `Batch ${event.batch} of ${event.batchCount}`;
  return `${name}: ${describeActivity(event)}`;
}

function describeActivity(event: BatchEvent): string {
  switch (event.is) {
    case 'checking':
      return `checking the health of ${listNames(event.objects)}`;
    case 'checked-without-waiting':
      return describeResults(event.results);
    case 'started-waiting':
      return `waiting for ${listNames(event.objects)}`;
    case 'still-waiting': {
      const others = event.otherCount > 0 ? `, and for ${countWithNoun(event.otherCount, 'other')}` : '';
      return `waiting for ${typeAndNameWithLocation(event.object)}: ${describeHealthCause(event.why)}${others}`;
    }
  }
}

/** An object is called healthy only if its status is known to describe the object after the change. */
function describeResults(results: ObjectHealth[]): string {
  const unhealthy = results.filter(isUnhealthy);
  if (unhealthy.length > 0) return `not healthy: ${listNames(unhealthy.map(({ ref }) => ref))}`;
  const groups = groupBy(results, ({ health, whyUnverifiable }) =>
    health.is === 'healthy' && !whyUnverifiable ? 'healthy' : 'health not known',
  );
  return [...groups].map(([label, group]) => `${label}: ${listNames(group.map(({ ref }) => ref))}`).join('; ');
}

function listNames(refs: ObjectRef[]): string {
  const names = refs.map((ref) => typeAndNameWithLocation(ref));
  return listFirstFew(names, MAX_NAMES);
}
