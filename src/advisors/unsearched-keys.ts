import { isCopyOfOwnersTemplate, mapsOfObject } from '../model/annotation-maps/object-maps.ts';
import { describeValuePath } from '../model/annotation-maps/path.ts';
import { isAnnotationMapName, roleOfMap } from '../model/annotation-maps/role.ts';
import { type Diagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import { hasPodTemplate, podTemplatePath, readAnnotationsOrLabels } from '../model/field.ts';
import { getFieldByPath, type KubeObject } from '../model/object.ts';
import type { ValuePath } from '../model/value-path.ts';
import type { Advisor } from '../plan/advisor.ts';
import { type CompiledRule, scopesOfRules } from '../rules/compiled-rule.ts';
import type { Candidate } from '../rules/evaluator.ts';
import { conditionHolds } from '../select/match.ts';
import { selectionNamesKey } from '../select/selection.ts';

/** A nested map. `managedFields` does not show positions in lists, so for a live object each is 0. */
interface MapWithKeys {
  path: ValuePath;
  keys: string[];
}

/** The largest parts of `managedFields`. They hold no nested map, so the search does not enter them. */
const SKIPPED_TOP_FIELDS = new Set(['f:metadata', 'f:status', 'f:data', 'f:binaryData']);
const SKIPPED_FIELDS = new Set(['f:containers', 'f:initContainers', 'f:labels']);

/**
 * Warns when a rule looks for an annotation on objects, and a pod template or another nested map has that annotation.
 * For a live object, the keys are read from `managedFields`, because most searches fetch only its metadata.
 */
export function unsearchedKeyAdvisor(rules: CompiledRule[], { isLive = true } = {}): Advisor {
  const objectRules = rules.filter(
    ({ nested, selection }) => !nested && !selection.spec.podTemplate && selection.selectedKeys.length > 0,
  );
  const nestedRules = rules.filter(({ nested }) => nested);
  const templateRules = rules.filter(({ nested, selection }) => nested || selection.spec.podTemplate);
  if (objectRules.length === 0) return {};
  const isInRulesFile = objectRules.some(({ location, table }) => location && !table);

  function checkMap({ path, keys }: MapWithKeys, candidate: Candidate): Diagnostic | [] {
    const { ref, object } = candidate;
    const wantedKeys = keys.filter((key) => anyRuleLooksFor(objectRules, key, candidate));
    if (wantedKeys.length === 0 || roleOfMap(object, path) !== 'annotations') return [];
    const isPodTemplate = isPodTemplateMap(object, path);
    const key = wantedKeys.find(
      (name) => !anyRuleLooksFor(isPodTemplate ? templateRules : nestedRules, name, candidate),
    );
    if (key === undefined) return [];
    if (isPodTemplate) return warning('key-on-pod-template', { key, isInRulesFile }, { objects: [ref] });
    return warning(
      'key-in-nested-map',
      { key, path: describeValuePath(path).replaceAll('[0]', '[*]') },
      { objects: [ref] },
    );
  }

  return {
    checkObject(candidate) {
      const { object, matchesFieldSelector } = candidate;
      // One warning, for the owner of a copied template, is enough.
      if (!matchesFieldSelector || isCopyOfOwnersTemplate(object)) return undefined;
      const maps = isLive ? managedMaps(object) : nestedMaps(object);
      if (maps.length === 0) return undefined;
      // An object gets each of the two warnings once, however many maps and managers it has.
      const warnings = maps.flatMap((map) => checkMap(map, candidate));
      return warnings.filter(({ code }, index) => warnings.findIndex((other) => other.code === code) === index);
    },
  };
}

export function anyRuleLooksFor(rules: CompiledRule[], key: string, { object, isInRuleScope }: Candidate): boolean {
  return rules.some(
    (rule) =>
      selectionNamesKey(rule.selection, key) &&
      scopesOfRules([rule]).some(isInRuleScope) &&
      rule.selection.labelConditions.every((condition) =>
        conditionHolds(condition, readAnnotationsOrLabels(object, 'labels')),
      ),
  );
}

function nestedMaps(object: KubeObject): MapWithKeys[] {
  return mapsOfObject(object)
    .filter(({ field }) => field !== 'annotations')
    .map(({ path }) => ({ path, keys: Object.keys(getFieldByPath(object, path) as object) }));
}

function managedMaps({ metadata: { managedFields = [] } }: KubeObject): MapWithKeys[] {
  const maps: MapWithKeys[] = [];
  const members: string[] = [];
  function search(fields: Record<string, unknown>, skipped: Set<string>): void {
    for (const member in fields) {
      if (skipped.has(member)) continue;
      const below = fields[member] as Record<string, unknown>;
      members.push(member);
      if (member.endsWith('nnotations') && isAnnotationMapName(nameOf(member))) {
        maps.push({
          path: members.map(nameOf),
          keys: Object.keys(below)
            .map(nameOf)
            .filter((name) => name !== 0),
        });
      }
      if (typeof below === 'object') search(below, SKIPPED_FIELDS);
      members.pop();
    }
  }
  for (const { fieldsV1 } of managedFields) if (fieldsV1) search(fieldsV1, SKIPPED_TOP_FIELDS);
  return maps;
}

/** In `managedFields`, the name of a field starts with `f:`. Any other member is a list item or the map itself. */
function nameOf(member: string): string | 0 {
  return member.startsWith('f:') ? member.slice('f:'.length) : 0;
}

/** A custom resource's `spec.template` is a pod template only if it has containers. */
function isPodTemplateMap(object: KubeObject, path: ValuePath): boolean {
  const { managedFields } = object.metadata;
  const templatePath = podTemplatePath(object.kind);
  if (path.join() !== [...templatePath, 'metadata', 'annotations'].join()) return false;
  if (!managedFields) return hasPodTemplate(object);
  const containersPath = [...templatePath, 'spec', 'containers'].map((name) => `f:${name}`);
  return managedFields.some(({ fieldsV1 }) => getFieldByPath(fieldsV1, containersPath));
}
