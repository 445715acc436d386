import type { Client } from '../cluster/client.ts';
import type { Notice } from '../errors.ts';
import type { Change, Outcome } from '../model/change.ts';
import { type KubeObject, refOf } from '../model/object.ts';
import { CopiedKeys } from './copied-keys.ts';
import { DroppedFields } from './dropped-fields.ts';
import { rivalsOf } from './rivals.ts';
import { Rollbacks } from './rollbacks.ts';
import { Tally } from './tally.ts';

/** Says, before the first write, where an edit of live objects will not last or will do more than it shows. */
export class Advisor {
  readonly #tally = new Tally();
  readonly #copiedKeys = new CopiedKeys();
  readonly #droppedFields = new DroppedFields();
  readonly #rollbacks = new Rollbacks();
  readonly #fieldManager: string;

  constructor(fieldManager: string) {
    this.#fieldManager = fieldManager;
  }

  inspect(object: KubeObject, changes: Change[]): void {
    const ref = refOf(object);
    for (const { cause, key } of rivalsOf(object, changes, this.#fieldManager))
      this.#tally.add(ref, cause, key && `, key ${key}`);
    if (changes.some(({ field }) => field === 'template.annotations')) {
      this.#tally.add(ref, {
        message: 'the pod template changes, so pods will restart',
        hints: [
          'Deployments, StatefulSets and DaemonSets roll out; others use it for their next pods. --qps spreads the restarts.',
        ],
      });
    }
    this.#copiedKeys.see(object, changes);
    this.#droppedFields.see(object);
    this.#rollbacks.see(object, changes);
  }

  async warnings(client: Client, planned: Outcome[]): Promise<Notice[]> {
    this.#rollbacks.check(this.#tally);
    await Promise.all([
      this.#copiedKeys.check(client, planned, this.#tally),
      this.#droppedFields.check(client, this.#tally),
    ]);
    return this.#tally.notices();
  }
}
