import { computeWrites } from '../edit/changes.ts';
import { withChanges } from '../model/change.ts';
import type { RuleResult } from '../model/decision.ts';
import { readField } from '../model/field.ts';
import { isPrefixPattern } from '../model/keys.ts';
import type { KubeObject, ObjectRef } from '../model/object.ts';
import { Tally } from '../model/tally.ts';
import type { CompiledRule } from '../rules/compiled.ts';
import type { Candidate } from '../rules/evaluator.ts';
import { conditionHolds } from '../select/match.ts';
import { compileSelection, type Selection } from '../select/selection.ts';
import type { Notice } from '../util/errors.ts';

/** Notices where one edit keeps another from an object or a key that it would have edited alone. */
export class LeftOut {
  readonly #tally = new Tally();
  /** The rules with both exact and prefix edits, by position. */
  readonly #mixed = new Map<number, CompiledRule>();
  readonly #withSeveralMaps: { rule: CompiledRule; withoutMaps: Selection }[] = [];

  constructor(rules: CompiledRule[]) {
    for (const [index, rule] of rules.entries()) {
      const { spec, lists } = rule.selection;
      if (new Set(rule.edits.map(({ key }) => isPrefixPattern(key))).size > 1) this.#mixed.set(index, rule);
      if (spec.mapped.length > 1)
        this.#withSeveralMaps.push({ rule, withoutMaps: compileSelection({ ...spec, mapped: [] }, lists) });
    }
  }

  see({ ref, object, isInRuleScope }: Candidate, steps: RuleResult[] = []): void {
    if (this.#mixed.size + this.#withSeveralMaps.length === 0) return;
    for (const [index, step] of steps.entries()) {
      const rule = this.#mixed.get(step.rule);
      const earlier = rule && steps.slice(0, index).flatMap(({ changes }) => changes);
      if (earlier) this.#seeKeys(ref, withChanges(object, earlier), rule);
    }
    for (const { rule, withoutMaps } of this.#withSeveralMaps) {
      if (isInRuleScope(rule.ruleScope) && withoutMaps.matches(object)) this.#seeMaps(ref, object, rule.selection);
    }
  }

  notices(): Notice[] {
    return this.#tally.notices();
  }

  #seeKeys(ref: ObjectRef, object: KubeObject, { edits, selection }: CompiledRule): void {
    for (const { edit, by, key, dropped } of computeWrites(object, edits, selection.field).exceptions) {
      const message = dropped
        ? `${by.typed} takes the place of a value that ${edit.typed} would move, so that value is dropped`
        : `${by.typed} keeps a key out of ${edit.typed}, so that key is not ${edit.action === 'copy' ? 'copied' : 'moved'}`;
      const hints = ['To apply one edit to the result of the other, give each a run of its own.'];
      this.#tally.add(ref, { message, hints }, `, key ${key}`);
    }
  }

  #seeMaps(ref: ObjectRef, object: KubeObject, { conditions, spec, field }: Selection): void {
    const unknown = conditions
      .slice(-spec.mapped.length)
      .filter((map) => !conditionHolds(map, readField(object, field)));
    if (unknown.length === 0 || unknown.length === spec.mapped.length) return;
    const message = 'left out, as one --map knows its value and another does not';
    const hints = ['Every --map selects. To apply each wherever it can, give each a run of its own.'];
    this.#tally.add(ref, { message, hints }, `, key ${unknown[0]?.pattern}`);
  }
}
