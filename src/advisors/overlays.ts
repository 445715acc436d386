import type { PatchIndex } from '../manifests/kustomize/patch-index.ts';
import type { ParsedFile } from '../manifests/read/reader.ts';
import { objectAfterChanges } from '../model/change.ts';
import type { Evaluation } from '../model/decision.ts';
import { type DetailsByCode, type Diagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import { readAnnotationsOrLabels } from '../model/field.ts';
import { patternMatchesKey } from '../model/keys.ts';
import type { KubeObject } from '../model/object.ts';
import type { Advisor } from '../plan/advisor.ts';
import type { CompiledRule } from '../rules/compiled-rule.ts';
import type { Candidate, Evaluator } from '../rules/evaluator.ts';
import type { ManifestTarget } from '../sources/manifests/manifest-target.ts';
import { lineOfTarget } from '../sources/manifests/target-lines.ts';
import { groupBy } from '../util/group-by.ts';
import { type KustomizePatch, overlayPatchesIn } from './overlay-patches.ts';

/** An edited object that is not a patch, so that it may be the base of an overlay. */
type EditedBase = Pick<Candidate, 'ref' | 'isInRuleScope'> & { editingRules: CompiledRule[] };

/**
 * Warns when a rules file edits a kustomize base, and a patch for that base could change the decision.
 * For example, a rule sets a default where `owner` is missing, but an overlay adds `owner`.
 */
export class OverlayAdvisor implements Advisor<ManifestTarget> {
  readonly #rules: CompiledRule[];
  readonly #evaluator: Evaluator;
  readonly #nested: boolean;
  readonly #isEnabled: boolean;
  readonly #index: PatchIndex;
  readonly #patches: KustomizePatch[] = [];
  readonly #bases: EditedBase[] = [];

  constructor(index: PatchIndex, rules: CompiledRule[], evaluator: Evaluator, nested: boolean) {
    this.#index = index;
    this.#rules = rules;
    this.#evaluator = evaluator;
    this.#nested = nested;
    this.#isEnabled = rules.some((rule) => rule.location && (rule.isQuery || negatedConditions(rule).length > 0));
  }

  visitFile(file: ParsedFile): void {
    if (this.#isEnabled) for (const patch of overlayPatchesIn(file, this.#index)) this.#patches.push(patch);
  }

  checkObject(
    { ref, isInRuleScope, writeTarget }: Candidate & { writeTarget: ManifestTarget },
    evaluation: Evaluation | undefined,
  ): undefined {
    if (!this.#isEnabled || evaluation?.result !== 'planned') return;
    if (!writeTarget.manifest || writeTarget.manifest.isPatch) return;
    const editingRules = evaluation.ruleResults.flatMap(
      ({ rule, changes }) => (changes.length > 0 && this.#rules[rule]) || [],
    );
    this.#bases.push({ ref: { ...ref, line: lineOfTarget(writeTarget) }, isInRuleScope, editingRules });
  }

  checkPlan(): Diagnostic[] {
    const patchesByName = groupBy(this.#patches, ({ object }) => `${object.kind}/${object.metadata.name}`);
    return this.#bases.flatMap((base) => {
      const patches = patchesByName.get(`${base.ref.kind}/${base.ref.name}`) ?? [];
      const [details] = patches.flatMap((patch) => this.#whyPatchMatters(base, patch) ?? []);
      return details ? warning('overlay-not-considered', details, { objects: [base.ref] }) : [];
    });
  }

  #whyPatchMatters(
    { ref, isInRuleScope, editingRules }: EditedBase,
    { object, asWritten, file: patchFile, path: patchPath, needsNested }: KustomizePatch,
  ): DetailsByCode['overlay-not-considered'] | undefined {
    const { namespace = ref.namespace } = object.metadata;
    if (ref.namespace && namespace !== ref.namespace) return undefined;
    const evaluation = this.#evaluator.evaluate({
      ref,
      isInRuleScope,
      object,
      matchesFieldSelector: true,
      asWritten,
    });
    const isPatchEdited = evaluation?.result === 'planned' && (this.#nested || !needsNested);
    const patchAfterRun = isPatchEdited ? objectAfterChanges(object, evaluation.changes) : object;
    const [key] = editingRules.flatMap((rule) => keysThatRuleExcludes(rule, patchAfterRun));
    if (key !== undefined) return { patchFile, patchPath, key };
    const finding = evaluation?.ruleResults.find(({ isFinding }) => isFinding);
    return finding && { patchFile, patchPath, reportingRule: finding.name };
  }
}

/** The keys of a patch that would stop the rule from selecting an object, as `owner` does for `!owner`. */
function keysThatRuleExcludes(rule: CompiledRule, patch: KubeObject): string[] {
  return Object.entries(readAnnotationsOrLabels(patch, rule.selection.field))
    .filter(([key, value]) =>
      negatedConditions(rule).some(
        ({ pattern, acceptsValue: accepts }) => patternMatchesKey(pattern, key) && accepts(value),
      ),
    )
    .map(([key]) => key);
}

function negatedConditions({ selection }: CompiledRule) {
  return selection.conditions.filter(({ negated }) => negated);
}
