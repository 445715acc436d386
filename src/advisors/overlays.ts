import { mediatePatch } from '../manifests/patches/patches.ts';
import type { ParsedFile } from '../manifests/read/reader.ts';
import { withChanges } from '../model/change.ts';
import type { Evaluation } from '../model/decision.ts';
import { readField } from '../model/field.ts';
import { patternMatchesKey } from '../model/keys.ts';
import { Tally } from '../model/tally.ts';
import type { Advisor } from '../plan/make-plan.ts';
import type { CompiledRule } from '../rules/compiled.ts';
import type { Candidate, Evaluator, PartialObjectEvaluator } from '../rules/evaluator.ts';
import type { ManifestTarget } from '../sources/manifests/manifest-source.ts';
import type { Notice } from '../util/errors.ts';
import { groupBy } from '../util/group-by.ts';
import { type KustomizePatch, PatchList } from './patch-list.ts';

/** An object that is edited, and the rules that do it. */
type Base = Pick<Candidate, 'ref' | 'isInRuleScope'> & { editors: CompiledRule[] };

const judgedAlone = {
  message: 'edited without regard to a kustomize patch, with which the rules may have decided otherwise',
  hints: ['Compare what kustomize builds before and after.'],
};

const mediate: PartialObjectEvaluator = (rule, object, decideOn) => mediatePatch(rule, object, decideOn, () => {});

/** Notices a base that the rules of a file edit, although an overlay adds what they look out for. */
export class OverlayAdvisor implements Advisor<ManifestTarget> {
  readonly #rules: CompiledRule[];
  readonly #evaluator: Evaluator;
  readonly #nested: boolean;
  readonly #isWary: boolean;
  readonly #patches = new PatchList();
  readonly #bases: Base[] = [];

  constructor(rules: CompiledRule[], evaluator: Evaluator, nested: boolean) {
    this.#rules = rules;
    this.#evaluator = evaluator;
    this.#nested = nested;
    this.#isWary = rules.some((rule) => rule.location && (rule.isQuery || absencesOf(rule).length > 0));
  }

  seeFile(file: ParsedFile): void {
    if (this.#isWary) this.#patches.see(file);
  }

  see(
    { ref, isInRuleScope, writeTarget }: Candidate & { writeTarget: ManifestTarget },
    evaluation: Evaluation | undefined,
  ): void {
    if (!this.#isWary || evaluation?.result !== 'planned' || !writeTarget.manifest || writeTarget.manifest.isPatch)
      return;
    const editors = evaluation.steps.flatMap(({ rule, changes }) => (changes.length > 0 && this.#rules[rule]) || []);
    this.#bases.push({ ref, isInRuleScope, editors });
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

  #doubtAbout(
    { ref, isInRuleScope, editors }: Base,
    { object, location, isNested }: KustomizePatch,
  ): string | undefined {
    const { namespace = ref.namespace } = object.metadata;
    if (ref.namespace && namespace !== ref.namespace) return undefined;
    const evaluation = this.#evaluator.evaluate({ ref, isInRuleScope, object, matchesFieldSelector: true, mediate });
    const isEdited = evaluation?.result === 'planned' && (this.#nested || !isNested);
    const patch = isEdited ? withChanges(object, evaluation.changes) : object;
    const [held] = editors.flatMap((rule) =>
      Object.entries<string | null>(readField(patch, rule.selection.field)).filter(([key, value]) =>
        absencesOf(rule).some(
          ({ pattern, accepts }) => value !== null && patternMatchesKey(pattern, key) && accepts(value),
        ),
      ),
    );
    if (held) return `, whose patch in ${location} has ${held[0]}`;
    const finding = evaluation?.steps.find(({ isFinding: finds }) => finds);
    return finding && `, whose patch in ${location} is a finding${finding.name ? ` of "${finding.name}"` : ''}`;
  }
}

function absencesOf({ selection }: CompiledRule) {
  return selection.conditions.filter(({ negated }) => negated);
}
