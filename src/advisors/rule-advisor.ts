import { withChanges } from '../model/change.ts';
import type { Evaluation, Outcome } from '../model/decision.ts';
import { hasPodTemplate } from '../model/field.ts';
import { enclosingObject } from '../model/object.ts';
import { holdsSecretData } from '../model/secrets.ts';
import { Tally } from '../model/tally.ts';
import type { Advisor } from '../plan/make-plan.ts';
import type { CompiledRule } from '../rules/compiled.ts';
import type { Candidate, Evaluator } from '../rules/evaluator.ts';
import type { ShownItem } from '../select/shown.ts';
import { quoted } from '../text/wording.ts';
import type { Notice } from '../util/errors.ts';
import { KeySpotter } from './key-spotter.ts';
import { LeftOut } from './left-out.ts';
import { PathSpotter } from './path-spotter.ts';
import { looksRespelled } from './respelling.ts';
import { unusedRows } from './unused-rows.ts';

interface Setting {
  isLive: boolean;
  isVerbose: boolean;
  shown: ShownItem[];
}

/** Notices where rules may not do what was meant, on a cluster or in manifests. */
export class RuleAdvisor implements Advisor<unknown> {
  readonly #rules: CompiledRule[];
  readonly #evaluator: Evaluator;
  readonly #setting: Setting;
  readonly #keys: KeySpotter;
  readonly #paths: PathSpotter;
  readonly #leftOut: LeftOut;
  readonly #tally = new Tally();
  readonly #onTemplates: CompiledRule[];
  /** One rule of `--set` and `--remove` gives the same result however often it runs. */
  readonly #mayCompound: boolean;

  constructor(rules: CompiledRule[], evaluator: Evaluator, setting: Setting) {
    const selections = rules.map(({ selection }) => selection);
    this.#rules = rules;
    this.#evaluator = evaluator;
    this.#setting = setting;
    this.#keys = new KeySpotter(rules, setting.shown);
    this.#paths = new PathSpotter(selections.flatMap(({ stems }) => stems));
    this.#leftOut = new LeftOut(rules);
    this.#onTemplates = rules.filter(({ selection }) => selection.spec.podTemplate);
    this.#mayCompound =
      rules.length > 1 ||
      rules.some(({ table, edits }) => table || edits.some(({ action }) => action !== 'set' && action !== 'remove'));
  }

  see(candidate: Candidate, evaluation: Evaluation | undefined): void {
    const { ref, object, isInRuleScope } = candidate;
    if (!candidate.matchesFieldSelector) return;
    if (
      this.#onTemplates.some(({ table, ruleScope }) => table || isInRuleScope(ruleScope)) &&
      !hasPodTemplate(object)
    ) {
      this.#tally.add(ref, { message: 'left out for having no pod template' });
    }
    this.#keys.see(object, evaluation?.steps);
    this.#paths.see(enclosingObject(object) ?? object);
    this.#leftOut.see(candidate, evaluation?.steps);
    if (evaluation?.steps.some(({ uninherited }) => uninherited)) this.#seeUninherited(candidate, evaluation);
    if (evaluation?.result === 'planned') this.#seeRespelled(candidate, evaluation);
    if (this.#mayCompound && evaluation?.result === 'planned') this.#seeRepeated(candidate, evaluation);
  }

  warnings(outcomes: Outcome[]): Notice[] {
    return [
      ...this.#keys.suggestions(),
      ...this.#paths.suggestions(),
      ...unusedRows(this.#rules, outcomes, this.#setting.isVerbose),
      ...this.#leftOut.notices(),
      ...this.#tally.notices(),
    ];
  }

  #seeUninherited({ ref }: Candidate, { steps }: Evaluation): void {
    for (const key of new Set(steps.flatMap(({ uninherited = [] }) => uninherited))) {
      this.#tally.add(ref, { message: `nothing to inherit for ${key}, for want of a Namespace that has it` });
    }
  }

  #seeRespelled({ ref }: Candidate, { steps }: Evaluation): void {
    const respelled = steps
      .flatMap(({ row, changes }) => (row === undefined ? [] : changes))
      .filter(({ key, from, to }) => from && to && !holdsSecretData(ref, key) && looksRespelled(from, to))
      .map(({ key, from, to }) => `, ${key} from ${quoted(from ?? '')} to ${quoted(to ?? '')}`);
    if (respelled.length === 0) return;
    const notice = {
      message: "a new value in the table looks like a spreadsheet's respelling of the old one",
      hints: ['Export with -o sheet, whose cells a spreadsheet leaves alone, or import every column as text.'],
    };
    this.#tally.add(ref, notice, respelled.join(''));
  }

  #seeRepeated(candidate: Candidate, { changes }: Evaluation): void {
    const edited = { ...candidate, object: withChanges(candidate.object, changes), mediate: undefined };
    if (this.#evaluator.evaluate(edited)?.result !== 'planned') return;
    this.#tally.add(candidate.ref, {
      message: 'this edit is not safe to repeat, as a second run would change its own result',
      hints: [
        this.#setting.isLive
          ? 'If the run is cut short, finish it with --apply-plan and its journal.'
          : 'Run it only once on each file.',
      ],
    });
  }
}
