import { type Edit, isRemoval, isRewrite } from '../edit/edit.ts';
import type { RuleResult } from '../model/decision.ts';
import type { HowKeyIsUsed } from '../model/diagnostics/codes/advice.ts';
import { warning } from '../model/diagnostics/diagnostic.ts';
import { type Field, isAnnotations, isLabels, readAnnotationsOrLabels } from '../model/field.ts';
import { hasWildcard, isPrefixPattern, patternMatchesKey, patternsOverlap } from '../model/keys.ts';
import type { Advisor } from '../plan/advisor.ts';
import type { CompiledRule } from '../rules/compiled-rule.ts';
import type { ShownItem } from '../select/shown-items.ts';
import { closestSpelling } from '../text/wording.ts';

/** Limits memory use in a cluster where many objects have keys that no other object has. */
const MAX_REMEMBERED_KEYS = 5000;

/**
 * Warns when no object has an annotation that the command selects on, edits or shows. A missing annotation is often
 * normal, so the warning is given only if a similar annotation, or a label with the same key, was found.
 */
export function misspelledKeyAdvisor(rules: CompiledRule[], shown: ShownItem[]): Advisor {
  const edits = rules.flatMap((rule) => rule.edits);
  const searchedFields = [...new Set(rules.map(({ selection }) => selection.field))];
  const missing = expectedAnnotationKeys(rules, shown);
  const patterns = [...missing.keys()].filter(hasWildcard);
  const foundAnnotations = new Set<string>();
  const foundAsLabels = new Set<string>();

  function recordAnnotation(key: string): void {
    if (foundAnnotations.has(key)) return;
    if (foundAnnotations.size < MAX_REMEMBERED_KEYS) foundAnnotations.add(key);
    missing.delete(key);
    for (const pattern of patterns) if (patternMatchesKey(pattern, key)) missing.delete(pattern);
  }

  return {
    checkObject({ object, matchesFieldSelector }, evaluation) {
      if (missing.size === 0 || !matchesFieldSelector) return undefined;
      for (const field of searchedFields) Object.keys(readAnnotationsOrLabels(object, field)).forEach(recordAnnotation);
      if (evaluation) keysWrittenForLaterRules(evaluation.ruleResults).forEach(recordAnnotation);
      for (const key of Object.keys(readAnnotationsOrLabels(object, 'labels')))
        if (missing.has(key)) foundAsLabels.add(key);
      return undefined;
    },
    checkPlan: () =>
      [...missing].flatMap(([key, use]) => {
        const similarKey = findSimilarKey(key, [...foundAnnotations], edits);
        const isLabel = foundAsLabels.has(key) && !createsKey(edits, key, isLabels);
        return similarKey || isLabel ? warning('annotation-not-found', { key, use, similarKey, isLabel }) : [];
      }),
  };
}

/** Each key or pattern that the command expects objects to have, and how the command uses it. */
function expectedAnnotationKeys(rules: CompiledRule[], shown: ShownItem[]): Map<string, HowKeyIsUsed> {
  const edits = rules.flatMap((rule) => rule.edits);
  const uses = new Map<string, HowKeyIsUsed>();
  for (const { pattern } of shown)
    if (pattern && !createsKey(edits, pattern, isAnnotations)) uses.set(pattern, 'shown');
  for (const key of edits.flatMap(requiredAnnotation)) uses.set(key, 'edited');
  for (const key of rules.flatMap(({ selection }) => selection.selectedKeys)) uses.set(key, 'selected');
  return uses;
}

/** A rule may select on a key that no object has yet, because an earlier rule writes that key. */
function keysWrittenForLaterRules(ruleResults: RuleResult[]): string[] {
  return ruleResults.slice(0, -1).flatMap(({ changes }) => changes.map(({ key }) => key));
}

function findSimilarKey(pattern: string, foundKeys: string[], edits: Edit[]): string | undefined {
  // After a rename has finished, the old key is gone. The new key must not be suggested as its correct spelling.
  const isEdited = edits.flatMap(requiredAnnotation).some((required) => patternsOverlap(required, pattern));
  const keys = isEdited ? foundKeys.filter((key) => !createsKey(edits, key, isAnnotations)) : foundKeys;
  if (!hasWildcard(pattern)) {
    return closestSpelling(pattern, keys) ?? keys.find((key) => key.endsWith(`/${pattern}`));
  }
  if (!isPrefixPattern(pattern))
    return closestSpelling(
      pattern,
      keys.flatMap((key) => variantsThatMatch(pattern, key)),
    );
  const prefixes = keys.filter((key) => key.includes('/')).map((key) => key.replace(/\/.*/, '/*'));
  // A prefix that includes the typed one is not suggested, because it would make the edit change more keys.
  const otherPrefixes = prefixes.filter((prefix) => !patternMatchesKey(prefix, pattern));
  return closestSpelling(pattern, otherPrefixes);
}

/** The pattern with the key's prefix, or with the key's last word, if it then matches the key. */
function variantsThatMatch(pattern: string, key: string): string[] {
  const withPrefix = key.slice(0, key.indexOf('/') + 1) + pattern.slice(pattern.indexOf('/') + 1);
  const withLastWord = pattern.replace(/[^./*]+$/, () => key.split(/[./]/).at(-1) ?? '');
  return [withPrefix, withLastWord].filter((variant) => patternMatchesKey(variant, key));
}

/** Whether one of the edits can add the key to a field that `isWantedField` accepts. */
function createsKey(edits: Edit[], key: string, isWantedField: (field: Field) => boolean): boolean {
  return edits.some(
    (edit) => !isRemoval(edit) && !isRewrite(edit) && isWantedField(edit.field) && patternMatchesKey(edit.key, key),
  );
}

/** The annotation or pattern that an object must have for the edit to do anything. */
function requiredAnnotation(edit: Edit): string | [] {
  if ('source' in edit) return edit.source;
  return isRemoval(edit) && isAnnotations(edit.field) ? edit.key : [];
}
