import { warning } from '../model/diagnostics/diagnostic.ts';
import { podTemplatePath, readAnnotationsOrLabels } from '../model/field.ts';
import { getFieldByPath, isRecord, type KubeObject, type ManagedFields } from '../model/object.ts';
import type { Advisor } from '../plan/advisor.ts';
import { type CompiledRule, scopesOfRules } from '../rules/compiled-rule.ts';
import type { Candidate } from '../rules/evaluator.ts';
import { conditionHolds } from '../select/match.ts';
import { selectionNamesKey } from '../select/selection.ts';

/**
 * Warns when a rule looks for an annotation on objects, and a pod template has that annotation. The template's keys
 * are read from `managedFields`, because most searches fetch only the metadata of each object.
 */
export function podTemplateKeyAdvisor(rules: CompiledRule[]): Advisor {
  const objectRules = rules.filter(({ selection }) => !selection.spec.podTemplate && selection.selectedKeys.length > 0);
  const templateRules = rules.filter(({ selection }) => selection.spec.podTemplate);
  if (objectRules.length === 0) return {};

  function findUnsearchedKey(candidate: Candidate): string | undefined {
    const keys = podTemplateKeys(candidate.object);
    if (keys.length === 0 || isTemplateCopiedFromOwner(candidate.object)) return undefined;
    return keys.find(
      (key) => anyRuleLooksFor(objectRules, key, candidate) && !anyRuleLooksFor(templateRules, key, candidate),
    );
  }

  return {
    checkObject(candidate) {
      const { ref, object, matchesFieldSelector } = candidate;
      if (!matchesFieldSelector || !object.metadata.managedFields?.some(mayIncludePodTemplate)) return undefined;
      const key = findUnsearchedKey(candidate);
      return key ? [warning('key-on-pod-template', { key }, { objects: [ref] })] : undefined;
    },
  };
}

function anyRuleLooksFor(rules: CompiledRule[], key: string, { object, isInRuleScope }: Candidate): boolean {
  return rules.some(
    (rule) =>
      selectionNamesKey(rule.selection, key) &&
      scopesOfRules([rule]).some(isInRuleScope) &&
      rule.selection.labelConditions.every((condition) =>
        conditionHolds(condition, readAnnotationsOrLabels(object, 'labels')),
      ),
  );
}

function mayIncludePodTemplate({ fieldsV1 }: ManagedFields): boolean {
  return Boolean(fieldsV1 && ('f:spec' in fieldsV1 || 'f:template' in fieldsV1));
}

function podTemplateKeys({ kind, metadata: { managedFields = [] } }: KubeObject): string[] {
  const path = podTemplatePath(kind).map((name) => `f:${name}`);
  const templates = managedFields.map(({ fieldsV1 }) => getFieldByPath(fieldsV1, path));
  // A custom resource's `spec.template` is a pod template only if it has containers.
  if (!templates.some((template) => getFieldByPath(template, ['f:spec', 'f:containers']))) return [];
  return templates
    .map((template) => getFieldByPath(template, ['f:metadata', 'f:annotations']))
    .flatMap((annotations) => (isRecord(annotations) ? Object.keys(annotations) : []))
    .filter((key) => key.startsWith('f:'))
    .map((key) => key.slice('f:'.length));
}

/** A Deployment's ReplicaSets and a CronJob's Jobs have a copy of its pod template. One warning, for the owner, is enough. */
function isTemplateCopiedFromOwner({ kind, metadata: { ownerReferences } }: KubeObject): boolean {
  if (kind !== 'ReplicaSet' && kind !== 'Job') return false;
  return Array.isArray(ownerReferences) && ownerReferences.some((owner) => owner?.controller === true);
}
