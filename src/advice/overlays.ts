import type { Notice } from '../errors.ts';
import { groupBy } from '../group-by.ts';
import { mediatePatch } from '../manifests/patches.ts';
import type { ParsedFile } from '../manifests/reader.ts';
import { withChanges } from '../model/change.ts';
import { readField } from '../model/field.ts';
import { covers } from '../model/keys.ts';
import { Tally } from '../model/tally.ts';
import type { Verdict } from '../model/verdict.ts';
import type { Advisor } from '../plan/make-plan.ts';
import type { CompiledRule } from '../rules/compiled.ts';
import type { Judge, Mediator, Subject } from '../rules/judge.ts';
import type { ManifestHome } from '../sources/manifests.ts';
import { type Patch, PatchList } from './patch-list.ts';

/** An object that is edited, and the rules that do it. */
type Base = Pick<Subject, 'ref' | 'isWithin'> & { editors: CompiledRule[] };

const judgedAlone = {
  message: 'edited without regard to a kustomize patch, with which the rules may have decided otherwise',
  hints: ['Compare what kustomize builds before and after.'],
};

const mediate: Mediator = (rule, object, decideOn) => mediatePatch(rule, object, decideOn, () => {});

/** Notices a base that the rules of a file edit, although an overlay adds what they look out for. */
export class OverlayAdvisor implements Advisor<ManifestHome> {
  readonly #rules: CompiledRule[];
  readonly #judge: Judge;
  readonly #nested: boolean;
  readonly #isWary: boolean;
  readonly #patches = new PatchList();
  readonly #bases: Base[] = [];

  constructor(rules: CompiledRule[], judge: Judge, nested: boolean) {
    this.#rules = rules;
    this.#judge = judge;
    this.#nested = nested;
    this.#isWary = rules.some((rule) => rule.place && (rule.isQuery || absencesOf(rule).length > 0));
  }

  seeFile(file: ParsedFile): void {
    if (this.#isWary) this.#patches.see(file);
  }

  see({ ref, isWithin, home }: Subject & { home: ManifestHome }, verdict: Verdict | undefined): void {
    if (!this.#isWary || verdict?.result !== 'planned' || !home.manifest || home.manifest.isPatch) return;
    const editors = verdict.steps.flatMap(({ rule, changes }) => (changes.length > 0 && this.#rules[rule]) || []);
    this.#bases.push({ ref, isWithin, editors });
  }

  warnings(): Notice[] {
    const tally = new Tally();
    const patches = groupBy(this.#patches.all(), ({ object }) => `${object.kind}/${object.metadata.name}`);
    for (const base of this.#bases) {
      const namesakes = patches.get(`${base.ref.kind}/${base.ref.name}`) ?? [];
      const [doubt] = namesakes.flatMap((patch) => this.#doubtAbout(base, patch) ?? []);
      if (doubt) tally.add(base.ref, judgedAlone, doubt);
    }
    return tally.notices();
  }

  #doubtAbout({ ref, isWithin, editors }: Base, { object, place, isNested }: Patch): string | undefined {
    const { namespace = ref.namespace } = object.metadata;
    if (ref.namespace && namespace !== ref.namespace) return undefined;
    const verdict = this.#judge.verdictOn({ ref, isWithin, object, inScope: true, mediate });
    const isEdited = verdict?.result === 'planned' && (this.#nested || !isNested);
    const patch = isEdited ? withChanges(object, verdict.changes) : object;
    const [held] = editors.flatMap((rule) =>
      Object.entries<string | null>(readField(patch, rule.selection.field)).filter(([key, value]) =>
        absencesOf(rule).some(({ pattern, accepts }) => value !== null && covers(pattern, key) && accepts(value)),
      ),
    );
    if (held) return `, whose patch in ${place} has ${held[0]}`;
    const finding = verdict?.steps.find(({ finds }) => finds);
    return finding && `, whose patch in ${place} is a finding${finding.name ? ` of "${finding.name}"` : ''}`;
  }
}

function absencesOf({ selection }: CompiledRule) {
  return selection.conditions.filter(({ negated }) => negated);
}
