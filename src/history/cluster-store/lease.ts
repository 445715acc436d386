import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { V1Lease, V1LeaseSpec } from '@kubernetes/client-node';
import { errorMessage, RunError } from '../../util/errors.ts';
import { labelsFor, leaseName } from './layout.ts';
import { hasReason, type Leases } from './objects.ts';

/** Another process may take a Lease after it has seen no change in it for this long. */
const DURATION_SECONDS = 30;
/** The holder stops this long after its last renewal. The rest of the duration is for patches that are on their way. */
const RENEW_DEADLINE_MS = 20_000;
const RENEW_INTERVAL_MS = 4000;
const POLL_INTERVAL_MS = 500;
const MAX_CONFLICTS = 5;
const RELEASE_TIMEOUT_MS = 5000;
/** It is the same for the whole process, because two contexts of one run may reach the same cluster. */
const HOLDER = `${hostname()}_${randomUUID()}`;

/**
 * The lock on one run in one cluster. As in Kubernetes' leader election, no machine compares its clock with another's:
 * each only measures how much time has passed.
 */
export class RunLease {
  readonly #leases: Leases;
  readonly #runId: string;
  readonly #name: string;
  readonly #lost = new AbortController();
  /** Set while this process holds the Lease. */
  #resourceVersion?: string;
  #renewedAt = now();
  #renewalError?: string;
  #timer?: NodeJS.Timeout;
  #deadlineTimer?: NodeJS.Timeout;

  constructor(leases: Leases, runId: string) {
    this.#leases = leases;
    this.#runId = runId;
    this.#name = leaseName(runId);
    setMaxListeners(0, this.#lost.signal);
  }

  /** Aborts when this process can no longer be sure that it holds the Lease. Its `reason` says why, as text. */
  get lostSignal(): AbortSignal {
    return this.#lost.signal;
  }

  /** Returns false if a running process has the Lease. To find that out, it waits for a renewal or for the expiry. */
  async take(onWait: (seconds: number) => void): Promise<boolean> {
    const startedAt = now();
    const metadata = { name: this.#name, labels: labelsFor(this.#runId, new Date().toISOString()) };
    const created = await this.#leases.create({ metadata, spec: this.#heldSpec() });
    if (created) return this.#hold(created, startedAt);

    const seen = await this.#leases.read(this.#name);
    // The first attempt to create it may have succeeded without an answer.
    if (this.#isOwn(seen)) return this.#hold(versionOf(seen), startedAt);
    if (!seen || !(await this.#waitForExpiry(seen, onWait))) return false;

    const takenAt = now();
    const taken = await this.#writeIfOwnOrUnchanged(versionOf(seen));
    return taken !== undefined && this.#hold(taken, takenAt);
  }

  /** Call it before a write. A timer alone would be late after the process or the machine was suspended. */
  checkDeadline(): void {
    if (this.#resourceVersion && msSince(this.#renewedAt) >= RENEW_DEADLINE_MS) this.#loseAtDeadline();
  }

  /** It never throws, because a Lease that stays behind expires. */
  async release(): Promise<void> {
    this.#stopTimers();
    const resourceVersion = this.#resourceVersion;
    this.#resourceVersion = undefined;
    if (!resourceVersion) return;
    const deleted = this.#leases.delete(this.#name, resourceVersion).catch(async (error) => {
      // A renewal may have been on its way.
      const current = hasReason(error, 'Conflict') ? await this.#leases.read(this.#name) : undefined;
      if (this.#isOwn(current)) await this.#leases.delete(this.#name, versionOf(current));
    });
    await Promise.race([deleted.catch(() => {}), sleep(RELEASE_TIMEOUT_MS, undefined, { ref: false })]);
  }

  /** A Lease that is released meanwhile counts as held too, because its holder has added to the journal since we read it. */
  async #waitForExpiry(seen: V1Lease, onWait: (seconds: number) => void): Promise<boolean> {
    const seconds = Math.min(seen.spec?.leaseDurationSeconds ?? DURATION_SECONDS, 2 * DURATION_SECONDS);
    onWait(seconds);
    const expiresAt = performance.now() + seconds * 1000;
    while (performance.now() < expiresAt) {
      await sleep(POLL_INTERVAL_MS);
      const current = await this.#leases.read(this.#name);
      if (!current || versionOf(current) !== versionOf(seen)) return false;
    }
    return true;
  }

  #hold(resourceVersion: string, since: Instant): true {
    this.#recordRenewal(resourceVersion, since);
    // A renewal does not wait for the one before it, which may hang on a dead connection.
    this.#timer = setInterval(() => this.#renew(), RENEW_INTERVAL_MS).unref();
    return true;
  }

  async #renew(): Promise<void> {
    this.checkDeadline();
    if (!this.#resourceVersion || this.lostSignal.aborted) return;
    const startedAt = now();
    try {
      const renewed = await this.#writeIfOwnOrUnchanged(this.#resourceVersion);
      if (!renewed) this.#lose('another process has taken it');
      else if (this.#resourceVersion && startedAt.monotonic > this.#renewedAt.monotonic) {
        this.#recordRenewal(renewed, startedAt);
      }
    } catch (error) {
      if (hasReason(error, 'NotFound')) this.#lose('it was deleted');
      else this.#renewalError = errorMessage(error);
    }
  }

  /** Returns the new resourceVersion, or `undefined` if another process has the Lease. */
  async #writeIfOwnOrUnchanged(knownVersion: string): Promise<string | undefined> {
    let version = knownVersion;
    for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
      const options = { signal: this.lostSignal };
      const written = await this.#leases.patch(this.#name, version, { spec: this.#heldSpec() }, options);
      if (written) return written;
      const current = await this.#leases.read(this.#name, options);
      if (!current || (versionOf(current) !== version && !this.#isOwn(current))) return undefined;
      version = versionOf(current);
    }
    throw new RunError(`something else keeps changing the Lease ${this.#name}`);
  }

  #recordRenewal(resourceVersion: string, sentAt: Instant): void {
    this.#resourceVersion = resourceVersion;
    this.#renewedAt = sentAt;
    this.#renewalError = undefined;
    clearTimeout(this.#deadlineTimer);
    const leftMs = Math.max(0, RENEW_DEADLINE_MS - msSince(sentAt));
    this.#deadlineTimer = setTimeout(() => this.#loseAtDeadline(), leftMs).unref();
  }

  #loseAtDeadline(): void {
    const cause = this.#renewalError ? `: ${this.#renewalError}` : '';
    this.#lose(`it was not renewed for ${RENEW_DEADLINE_MS / 1000}s${cause}`);
  }

  #lose(cause: string): void {
    this.#stopTimers();
    this.#lost.abort(cause);
  }

  #stopTimers(): void {
    clearInterval(this.#timer);
    clearTimeout(this.#deadlineTimer);
  }

  #isOwn(lease: V1Lease | undefined): lease is V1Lease & { spec: V1LeaseSpec } {
    return lease?.spec?.holderIdentity === HOLDER;
  }

  #heldSpec(): V1LeaseSpec {
    // The client library types this field as a Date. The server wants text with six decimals.
    const renewTime = new Date().toISOString().replace('Z', '000Z') as unknown as V1LeaseSpec['renewTime'];
    return { holderIdentity: HOLDER, leaseDurationSeconds: DURATION_SECONDS, renewTime };
  }
}

function versionOf({ metadata }: V1Lease): string {
  return metadata?.resourceVersion ?? '';
}

/** The monotonic clock stands still while the machine sleeps, and the wall clock can be set back, so both are read. */
interface Instant {
  monotonic: number;
  wall: number;
}

function now(): Instant {
  return { monotonic: performance.now(), wall: Date.now() };
}

function msSince({ monotonic, wall }: Instant): number {
  return Math.max(performance.now() - monotonic, Date.now() - wall);
}
