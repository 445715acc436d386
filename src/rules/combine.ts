import { type Change, fieldKeyId } from '../model/change.ts';
import type { Decision } from '../model/decision.ts';
import { annotationsFieldFor } from '../model/field.ts';
import { aliasProblem } from '../model/pod-template.ts';
import { compareText } from '../text/wording.ts';

/** The decisions of rules, each on the result of those before it, as one decision about the object as it is. */
export function combined(taken: Decision[], lastName: string | undefined): Decision {
  const { result, changes, reason, requires } = taken.at(-1) as Decision;
  const because = reason && lastName ? `${lastName}: ${reason}` : reason;
  if (taken.length === 1) return { result, changes, requires, reason: because };

  const net = netChanges(taken);
  if (result === 'failed') return { result, changes: net, reason: because };
  const clash = aliasProblem(net);
  if (clash) return { result: 'failed', changes: net, reason: clash };
  if (net.length > 0) return { result: 'planned', changes: net, requires: requirements(taken) };
  const telling = taken.find((step) => step.result === 'skipped') ?? taken.find((step) => step.result === 'matched');
  return { result: telling?.result ?? 'unchanged', changes: [], reason: telling?.reason };
}

function netChanges(steps: Decision[]): Change[] {
  const net = new Map<string, Change>();
  for (const { changes } of steps) {
    // The edits of one rule all read the object as it was before that rule.
    const next = changes.map((change) => following(change, net));
    for (const change of next) {
      const earlier = net.get(fieldKeyId(change));
      // A change from a value to itself is kept where a rule asked for just that, to quote it in a manifest.
      if (earlier && earlier.from !== earlier.to && change.from === change.to) net.delete(fieldKeyId(change));
      else net.set(fieldKeyId(change), change);
    }
  }
  return [...net].sort(([a], [b]) => compareText(a, b)).map(([, change]) => change);
}

/** A change from the key's first value, and with the key that its value first stood under. */
function following(change: Change, net: Map<string, Change>): Change {
  const earlier = net.get(fieldKeyId(change));
  const from = earlier ? earlier.from : change.from;
  if (change.field === 'spec') return { ...change, from, newMaps: (earlier ?? change).newMaps };
  if (change.to === null) return { ...change, from };
  if (change.source === undefined) return { ...change, from, source: earlier?.source, renamed: earlier?.renamed };
  const origin = net.get(fieldKeyId({ field: annotationsFieldFor(change.field), key: change.source }));
  if (origin?.source === undefined) return { ...change, from };
  return { ...change, from, source: origin.source, renamed: change.renamed && origin.renamed };
}

/** What a rule needs of a key that an earlier rule wrote is already in that rule's change. */
function requirements(taken: Decision[]): Decision['requires'] {
  const written = new Set<string>();
  const requires = taken.flatMap((step) => {
    const own = step.requires?.filter((slot) => !written.has(fieldKeyId(slot))) ?? [];
    for (const change of step.changes) written.add(fieldKeyId(change));
    return own;
  });
  return requires.length > 0 ? requires : undefined;
}
