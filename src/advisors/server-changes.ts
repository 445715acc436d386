import type { Outcome } from '../model/decision.ts';
import { describePath } from '../model/server-changes.ts';
import { Tally } from '../model/tally.ts';
import type { Notice } from '../util/errors.ts';

/** Warns of fields that the server changed besides those that were edited, whatever the output format. */
export class ServerChangeWarnings {
  readonly #tally = new Tally();

  see({ ref, serverChanges = [], restores = [] }: Outcome): void {
    const restored = restores.map(({ path }) => describePath(path));
    const paths = serverChanges.map(({ path }) => describePath(path)).filter((path) => !restored.includes(path));
    for (const path of new Set(paths.map((one) => one.replace(/\[\d+\]/g, '[*]')))) {
      this.#tally.add(ref, { message: `with this patch, the server also changes ${path}` });
    }
  }

  warnings(): Notice[] {
    return this.#tally.notices();
  }
}
