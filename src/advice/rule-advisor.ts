import type { Notice } from '../errors.ts';
import { withChanges } from '../model/change.ts';
import { hasPodTemplate } from '../model/field.ts';
import { wholeOf } from '../model/object.ts';
import { holdsSecretData } from '../model/secrets.ts';
import { Tally } from '../model/tally.ts';
import type { Outcome, Verdict } from '../model/verdict.ts';
import type { Advisor } from '../plan/make-plan.ts';
import type { CompiledRule } from '../rules/compiled.ts';
import type { Judge, Subject } from '../rules/judge.ts';
import type { ShownItem } from '../select/shown.ts';
import { quoted } from '../wording.ts';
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
  readonly #judge: Judge;
  readonly #setting: Setting;
  readonly #keys: KeySpotter;
  readonly #paths: PathSpotter;
  readonly #leftOut: LeftOut;
  readonly #tally = new Tally();
  readonly #onTemplates: CompiledRule[];
  /** One rule of `--set` and `--remove` gives the same result however often it runs. */
  readonly #mayCompound: boolean;

  constructor(rules: CompiledRule[], judge: Judge, setting: Setting) {
    const selections = rules.map(({ selection }) => selection);
    this.#rules = rules;
    this.#judge = judge;
    this.#setting = setting;
    this.#keys = new KeySpotter(rules, setting.shown);
    this.#paths = new PathSpotter(selections.flatMap(({ stems }) => stems));
    this.#leftOut = new LeftOut(rules);
    this.#onTemplates = rules.filter(({ selection }) => selection.spec.podTemplate);
    this.#mayCompound =
      rules.length > 1 ||
      rules.some(({ table, edits }) => table || edits.some(({ action }) => action !== 'set' && action !== 'remove'));
  }

  see(subject: Subject, verdict: Verdict | undefined): void {
    const { ref, object, isWithin } = subject;
    if (!subject.inScope) return;
    if (this.#onTemplates.some(({ table, reach }) => table || isWithin(reach)) && !hasPodTemplate(object)) {
      this.#tally.add(ref, { message: 'left out for having no pod template' });
    }
    this.#keys.see(object, verdict?.steps);
    this.#paths.see(wholeOf(object) ?? object);
    this.#leftOut.see(subject, verdict?.steps);
    if (verdict?.steps.some(({ uninherited }) => uninherited)) this.#seeUninherited(subject, verdict);
    if (verdict?.result === 'planned') this.#seeRespelled(subject, verdict);
    if (this.#mayCompound && verdict?.result === 'planned') this.#seeRepeated(subject, verdict);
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

  #seeUninherited({ ref }: Subject, { steps }: Verdict): void {
    for (const key of new Set(steps.flatMap(({ uninherited = [] }) => uninherited))) {
      this.#tally.add(ref, { message: `nothing to inherit for ${key}, for want of a Namespace that has it` });
    }
  }

  #seeRespelled({ ref }: Subject, { steps }: Verdict): void {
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

  #seeRepeated(subject: Subject, { changes }: Verdict): void {
    const edited = { ...subject, object: withChanges(subject.object, changes), mediate: undefined };
    if (this.#judge.verdictOn(edited)?.result !== 'planned') return;
    this.#tally.add(subject.ref, {
      message: 'this edit is not safe to repeat, as a second run would change its own result',
      hints: [
        this.#setting.isLive
          ? 'If the run is cut short, finish it with --apply-plan and its journal.'
          : 'Run it only once on each file.',
      ],
    });
  }
}
