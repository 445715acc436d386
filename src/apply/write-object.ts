import { ApiError, GaveUp, Interrupted } from '../cluster/api-error.ts';
import type { Turn } from '../cluster/client.ts';
import type { PatchOptions } from '../cluster/objects.ts';
import { currentValue, isAt, mergePatch } from '../model/change.ts';
import { claimsOn, writtenByOthers } from '../model/managers.ts';
import type { KubeObject } from '../model/object.ts';
import { gone, type Outcome, skipped, unchanged } from '../model/verdict.ts';
import type { Pending } from '../plan/plan.ts';
import type { LiveHome } from '../sources/live.ts';
import { handBack } from './hand-back.ts';
import type { Twins } from './twins.ts';

const MAX_CONFLICTS = 5;

export interface WriteOptions extends PatchOptions {
  /** Whether outcomes keep the whole object. */
  keepsObjects: boolean;
  twins: Twins;
  /** Called before a patch whose changes differ from those first planned. */
  onRevised?: (outcome: Outcome) => void;
}

type State =
  /** The changes are decided for the version that was last read. */
  | { is: 'ready' }
  /** The patch got no clear answer, and may have landed. */
  | { is: 'inDoubt'; failure: ApiError }
  /** The patch was refused, as the object is no longer at that version. */
  | { is: 'stale'; failure: ApiError }
  /** The server has the patch, and this is the object after it. */
  | { is: 'stored'; object: KubeObject }
  /** The object has its values, and any keys that are owed to an applier can go back. */
  | { is: 'written'; object?: KubeObject }
  | { is: 'done' };

/** Writes one object's changes. On a conflict it reads the object again, and has it judged afresh. */
export async function writeObject(item: Pending<LiveHome>, options: WriteOptions): Promise<Outcome> {
  const write = new Write(item, options);
  let state: State = { is: item.outcome.result === 'planned' ? 'ready' : 'written' };
  while (state.is !== 'done') state = await write.advance(state);
  options.twins.note(item.home.objects, write.outcome);
  return write.outcome;
}

class Write {
  outcome: Outcome;
  readonly #item: Pending<LiveHome>;
  readonly #options: WriteOptions;
  #resourceVersion?: string;
  #conflicts = 0;

  constructor(item: Pending<LiveHome>, options: WriteOptions) {
    this.outcome = item.outcome;
    this.#item = item;
    this.#options = options;
    this.#resourceVersion = item.home.resourceVersion;
  }

  advance(state: Exclude<State, { is: 'done' }>): Promise<State> | State {
    switch (state.is) {
      case 'ready':
        return this.#send();
      case 'inDoubt':
        return this.#settleDoubt(state.failure);
      case 'stale':
        return this.#judgeAgain(state.failure);
      case 'stored':
        return this.#verify(state.object);
      case 'written':
        return this.#handBack(state.object);
    }
  }

  async #send(): Promise<State> {
    const { ref, changes, drops } = this.outcome;
    const { turn, dryRun, signal, fieldManager } = this.#options;
    // After a conflict, the first try has had its turn before the read.
    const laterTurn: Turn = (isRetry, isMoot) =>
      isRetry || this.#conflicts === 0 ? turn?.(isRetry, isMoot) : undefined;
    const strict = changes.some(({ field }) => field === 'spec');
    const options = { fieldManager, dryRun, signal, turn: laterTurn, strict };
    const patch = mergePatch(ref.kind, changes, drops);
    const reply = await orFailure(this.#item.home.objects.patch(ref, this.#resourceVersion, patch, options));

    if (!(reply instanceof ApiError)) return { is: 'stored', object: reply };
    if (reply instanceof Interrupted) return this.#end(skipped(signal?.reason));
    if (reply instanceof GaveUp) return this.#fail(`not attempted: ${reply.message}`);
    return reply.mayHaveLanded && !dryRun ? { is: 'inDoubt', failure: reply } : this.#refused(reply);
  }

  /** The values tell whether it landed. They are asked before the rules are, or a swap would be swapped back. */
  async #settleDoubt(failure: ApiError): Promise<State> {
    const { ref, changes } = this.outcome;
    const current = await this.#read();
    if (current instanceof ApiError) return this.#unknown(failure.message);
    if (!current || current.object.metadata.uid !== ref.uid) {
      return this.#unknown('the reply was lost, and the object has been deleted since');
    }

    // The values may be a twin's work, and two copies that took the same patch can look like one object.
    const twin = await this.#options.twins.kinshipOf(this.#item.home.objects, ref);
    if (twin) return this.#unknown('the reply was lost, and the object may be one that another context has edited');

    const { object } = current;
    if (isAt('to', object, changes)) {
      const isTheirs = writtenByOthers([this.#options.fieldManager], object, changes);
      return isTheirs ? this.#end({ ...unchanged, object: this.#kept(object) }) : { is: 'stored', object };
    }
    if (!isAt('from', object, changes))
      return this.#unknown('the reply was lost, and the object has been changed since');
    // While its precondition holds, a patch that was never answered may still be on its way.
    const isOnItsWay = failure.mayStillLand && object.metadata.resourceVersion === this.#resourceVersion;
    return isOnItsWay ? this.#unknown(failure.message) : this.#refused(failure);
  }

  async #judgeAgain(failure: ApiError): Promise<State> {
    const { ref, row, ...earlier } = this.outcome;
    const twin = await this.#options.twins.kinshipOf(this.#item.home.objects, ref);
    if (twin && 'doubt' in twin) return this.#fail(twin.doubt);
    if (twin) return this.#end(skipped(`it is the same object as in context ${twin.sameAs}`));

    // The wait comes first, so that the patch follows its read at once.
    await this.#options.turn?.(true, () => false);
    const current = await this.#read();
    if (current instanceof ApiError) return this.#fail(current.message);
    if (!current || current.object.metadata.uid !== ref.uid) return this.#end(gone(current !== undefined));

    const { object, inScope } = current;
    const { resourceVersion } = object.metadata;
    // It was no race after all, so the server's own words are the truth.
    if (failure.reason !== 'Conflict' && resourceVersion === this.#resourceVersion) return this.#fail(failure.message);

    const verdict = this.#item.judgeAgain(object, inScope);
    this.outcome = { ...verdict, ref, row, takes: claimsOn(object, verdict.changes), object: this.#kept(object) };
    this.#resourceVersion = resourceVersion;
    if (verdict.result !== 'planned') return { is: 'written', object };
    if (++this.#conflicts === MAX_CONFLICTS) {
      return this.#fail(`it kept changing: ${MAX_CONFLICTS} patches in a row met a conflict`);
    }
    if (recordOf(this.outcome) !== recordOf(earlier)) this.#options.onRevised?.(this.outcome);
    return { is: 'ready' };
  }

  /** The reply shows what was really stored, which a mutating webhook may have altered. */
  #verify(object: KubeObject): State {
    const { dryRun } = this.#options;
    const sent = this.outcome.changes;
    const altered = sent.find((change) => currentValue(object, change) !== change.to);
    this.outcome = { ...this.outcome, result: dryRun ? 'planned' : 'changed', object: this.#kept(object) };
    if (!altered) return { is: 'written', object };

    const changes = sent
      .map((change) => ({ ...change, to: currentValue(object, change) }))
      .filter(({ from, to }) => from !== to);
    const reason = `the server took the patch but did not keep ${altered.key} as sent; a mutating webhook or policy may control it`;
    return this.#end({
      result: 'failed',
      reason,
      changes,
      effect: changes.length > 0 && !dryRun ? 'partial' : undefined,
    });
  }

  async #handBack(object: KubeObject | undefined): Promise<State> {
    const { ref, handsBack, result } = this.outcome;
    const isOwed = handsBack && !this.#options.dryRun;
    const cause = isOwed && (await handBack(this.#item.home.objects, ref, object, handsBack, this.#options));
    if (!cause) return { is: 'done' };
    const reason = `it has the right values, but its keys were not handed back to their applier: ${cause}`;
    return this.#end({ result: 'failed', reason, effect: result === 'changed' ? 'partial' : undefined });
  }

  #read() {
    return orFailure(this.#item.home.objects.read(this.outcome.ref));
  }

  #kept(object: KubeObject): KubeObject | undefined {
    return this.#options.keepsObjects ? object : undefined;
  }

  #refused(failure: ApiError): State {
    return failure.isStale ? { is: 'stale', failure } : this.#fail(failure.message);
  }

  #fail(reason: string): State {
    return this.#end({ result: 'failed', reason });
  }

  #unknown(cause: string): State {
    return this.#end({ result: 'failed', reason: `the outcome is unknown: ${cause}`, effect: 'unknown' });
  }

  #end(ending: Partial<Outcome>): State {
    this.outcome = { ...this.outcome, ...ending };
    return { is: 'done' };
  }
}

function recordOf({ changes, takes, steps }: Omit<Outcome, 'ref'>): string {
  return JSON.stringify([changes, takes, steps]);
}

function orFailure<Value>(request: Promise<Value>): Promise<Value | ApiError> {
  return request.catch((error) => {
    if (error instanceof ApiError) return error;
    throw error;
  });
}
