import type { Cluster } from '../../cluster/cluster.ts';
import { type ObjectRef, typeName } from '../../model/object.ts';
import { compareText } from '../../text/wording.ts';

/** Orders live objects by context, in the order that the user gave, and then by namespace, name and type. */
export function liveObjectOrder(clusters: Cluster[]): (a: ObjectRef, b: ObjectRef) => number {
  const contexts = clusters.map(({ context }) => context);
  return (a, b) =>
    contexts.indexOf(a.context) - contexts.indexOf(b.context) ||
    compareText(a.namespace ?? '', b.namespace ?? '') ||
    compareText(a.name, b.name) ||
    compareText(typeName(a), typeName(b));
}
