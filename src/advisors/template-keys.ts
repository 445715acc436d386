import { podTemplatePath, readField } from '../model/field.ts';
import { getPath, isRecord, type KubeObject } from '../model/object.ts';
import { Tally } from '../model/tally.ts';
import type { Advisor } from '../plan/make-plan.ts';
import { type CompiledRule, scopesOfRules } from '../rules/compiled.ts';
import type { Candidate } from '../rules/evaluator.ts';
import { conditionHolds } from '../select/match.ts';
import { asksAbout } from '../select/selection.ts';
import type { Notice } from '../util/errors.ts';

const onTemplate = {
  message: 'a key that was asked about is on the pod template, which was not searched',
  hints: ['To search or edit it there, use --pod-template. Its value there may differ.'],
};

/** Notices asked keys on pod templates. It goes by `managedFields`, which a list of metadata has too. */
export class TemplateKeys implements Advisor<unknown> {
  readonly #onObjects: CompiledRule[];
  readonly #onTemplates: CompiledRule[];
  readonly #tally = new Tally();

  constructor(rules: CompiledRule[]) {
    this.#onObjects = rules.filter(({ selection }) => !selection.spec.podTemplate && selection.asked.length > 0);
    this.#onTemplates = rules.filter(({ selection }) => selection.spec.podTemplate);
  }

  see(candidate: Candidate): void {
    if (!candidate.matchesFieldSelector || this.#onObjects.length === 0) return;
    if (candidate.object.metadata.managedFields?.some(mayHoldTemplate)) this.#seeTemplate(candidate);
  }

  #seeTemplate({ ref, object, isInRuleScope }: Candidate): void {
    const keys = templateKeysOf(object);
    if (keys.length === 0 || hasCopiedTemplate(object)) return;
    const applies = (rule: CompiledRule) =>
      scopesOfRules([rule]).some(isInRuleScope) &&
      rule.selection.labelConditions.every((condition) => conditionHolds(condition, readField(object, 'labels')));
    const asks = (rules: CompiledRule[], key: string) =>
      rules.some((rule) => asksAbout(rule.selection, key) && applies(rule));
    const key = keys.find((one) => asks(this.#onObjects, one) && !asks(this.#onTemplates, one));
    if (key) this.#tally.add(ref, onTemplate, `, key ${key}`);
  }

  warnings(): Notice[] {
    return this.#tally.notices();
  }
}

function mayHoldTemplate({ fieldsV1 }: { fieldsV1?: object }): boolean {
  return Boolean(fieldsV1 && ('f:spec' in fieldsV1 || 'f:template' in fieldsV1));
}

function templateKeysOf({ kind, metadata: { managedFields = [] } }: KubeObject): string[] {
  const path = podTemplatePath(kind).map((name) => `f:${name}`);
  const templates = managedFields.map(({ fieldsV1 }) => getPath(fieldsV1, path));
  // A custom resource's `spec.template` may be a template of anything.
  if (!templates.some((template) => getPath(template, ['f:spec', 'f:containers']))) return [];
  return templates
    .map((template) => getPath(template, ['f:metadata', 'f:annotations']))
    .flatMap((keys) => (isRecord(keys) ? Object.keys(keys) : []))
    .filter((key) => key.startsWith('f:'))
    .map((key) => key.slice('f:'.length));
}

/** As a Deployment's ReplicaSets and a CronJob's Jobs have. */
function hasCopiedTemplate({ kind, metadata }: KubeObject): boolean {
  const owners = getPath(metadata, ['ownerReferences']);
  const isCopy = kind === 'ReplicaSet' || kind === 'Job';
  return isCopy && Array.isArray(owners) && owners.some((owner) => getPath(owner, ['controller']) === true);
}
