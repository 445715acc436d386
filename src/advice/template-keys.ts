import type { Notice } from '../errors.ts';
import { readField, templatePath } from '../model/field.ts';
import { dig, isRecord, type KubeObject } from '../model/object.ts';
import { Tally } from '../model/tally.ts';
import type { Advisor } from '../plan/make-plan.ts';
import { type CompiledRule, reachesOf } from '../rules/compiled.ts';
import type { Subject } from '../rules/judge.ts';
import { holds } from '../select/match.ts';
import { asksAbout } from '../select/selection.ts';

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

  see(subject: Subject): void {
    if (!subject.inScope || this.#onObjects.length === 0) return;
    if (subject.object.metadata.managedFields?.some(mayHoldTemplate)) this.#seeTemplate(subject);
  }

  #seeTemplate({ ref, object, isWithin }: Subject): void {
    const keys = templateKeysOf(object);
    if (keys.length === 0 || hasCopiedTemplate(object)) return;
    const applies = (rule: CompiledRule) =>
      reachesOf([rule]).some(isWithin) &&
      rule.selection.labelConditions.every((condition) => holds(condition, readField(object, 'labels')));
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
  const path = templatePath(kind).map((name) => `f:${name}`);
  const templates = managedFields.map(({ fieldsV1 }) => dig(fieldsV1, path));
  // A custom resource's `spec.template` may be a template of anything.
  if (!templates.some((template) => dig(template, ['f:spec', 'f:containers']))) return [];
  return templates
    .map((template) => dig(template, ['f:metadata', 'f:annotations']))
    .flatMap((keys) => (isRecord(keys) ? Object.keys(keys) : []))
    .filter((key) => key.startsWith('f:'))
    .map((key) => key.slice('f:'.length));
}

/** As a Deployment's ReplicaSets and a CronJob's Jobs have. */
function hasCopiedTemplate({ kind, metadata }: KubeObject): boolean {
  const owners = dig(metadata, ['ownerReferences']);
  const isCopy = kind === 'ReplicaSet' || kind === 'Job';
  return isCopy && Array.isArray(owners) && owners.some((owner) => dig(owner, ['controller']) === true);
}
