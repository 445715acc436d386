import { KeySpotter } from '../advice/key-spotter.ts';
import { LeftOut } from '../advice/left-out.ts';
import { PathSpotter } from '../advice/path-spotter.ts';
import { Tally } from '../advice/tally.ts';
import { unusedRows } from '../advice/unused-rows.ts';
import type { Options } from '../cli/options.ts';
import { editRule, queryRule } from '../edit/rules.ts';
import type { Notice } from '../errors.ts';
import { type Rule, type Verdict, withChanges } from '../model/change.ts';
import { hasPodTemplate } from '../model/field.ts';
import { fullName, type KubeObject, refOf } from '../model/object.ts';
import { SlowRegex } from '../select/regex-guard.ts';

/** Selects objects and decides about them, from a cluster or from manifests, and notes what deserves a warning. */
export class Matcher {
  readonly rule: Rule;
  readonly #options: Options;
  readonly #keys: KeySpotter;
  readonly #paths: PathSpotter;
  readonly #leftOut: LeftOut;
  readonly #live: boolean;
  readonly #tally = new Tally();
  /** `--set` and `--remove` give the same result however often they run. */
  readonly #mayCompound: boolean;

  constructor(options: Options, live: boolean) {
    const { selection, edits, overwrite, journal, planFile } = options;
    const recorded = live && (journal !== undefined || planFile !== undefined);
    this.rule =
      edits.length > 0
        ? editRule(selection, edits, { overwrite, recorded, live })
        : queryRule(selection, options.countBy);
    this.#options = options;
    this.#keys = new KeySpotter(selection);
    this.#paths = new PathSpotter(selection.stems);
    this.#leftOut = new LeftOut(selection, edits);
    this.#live = live;
    this.#mayCompound = edits.some(({ action }) => action !== 'set' && action !== 'remove');
  }

  /** The verdict on an object that matches. */
  consider(object: KubeObject): Verdict | undefined {
    try {
      return this.#consider(object);
    } catch (error) {
      if (error instanceof SlowRegex)
        error.hints.unshift(`It was reading ${fullName(refOf(object))}. Nothing was written.`);
      throw error;
    }
  }

  #consider(object: KubeObject): Verdict | undefined {
    const { selection } = this.#options;
    if (selection.spec.podTemplate && !hasPodTemplate(object)) {
      this.#tally.add(refOf(object), { message: 'left out for having no pod template' });
    }
    this.#keys.see(object);
    this.#paths.see(object);
    if (!selection.matches(object)) {
      this.#leftOut.seeMiss(object);
      return undefined;
    }
    this.#leftOut.seeMatch(object);

    const verdict = this.rule(object, true);
    if (
      this.#mayCompound &&
      verdict.result === 'planned' &&
      this.rule(withChanges(object, verdict.changes), true).result === 'planned'
    ) {
      this.#tally.add(refOf(object), {
        message: 'this edit is not safe to repeat, as a second run would change its own result',
        hints: [
          this.#live
            ? 'If the run is cut short, finish it with --apply-plan and its journal.'
            : 'Run it only once on each file.',
        ],
      });
    }
    return verdict;
  }

  warnings(matches: Verdict[], listAllRows: boolean): Notice[] {
    return [
      ...this.#keys.suggestions(),
      ...this.#paths.suggestions(),
      ...unusedRows(this.#options.maps, matches, listAllRows),
      ...this.#leftOut.notices(),
      ...this.#tally.notices(),
    ];
  }
}
