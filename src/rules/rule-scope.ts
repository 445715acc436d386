import { checkNamespace } from '../model/keys.ts';
import { compileNamespaceSelector, type NamespaceSelector } from '../select/namespace-selector.ts';
import { parseResourceArguments } from '../select/resource-arguments.ts';
import { parseLabelSelector } from '../select/selectors.ts';
import { quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';
import { parseCount } from '../util/parse-numbers.ts';
import { type Clauses, parsedValues } from './clauses.ts';
import type { MatchLimits, RuleScope } from './compiled-rule.ts';
import { emptyValueError } from './likely-mistakes.ts';

export async function parseRuleScope(clauses: Clauses, needsWholeObjects: boolean): Promise<RuleScope> {
  const typeClauses = await clauses.parse('types', parseTypes);
  const types = typeClauses.flatMap(({ value, location }) => value.map((type) => ({ type, location })));
  const namespaces = parsedValues(await clauses.parse('namespace', checkNamespace));
  return {
    types: types.length > 0 ? [types] : [],
    allKinds: clauses.booleanValue('all-kinds') ?? false,
    namespaces: namespaces.length > 0 ? namespaces : undefined,
    ignoreNotFound: clauses.booleanValue('ignore-not-found') ?? false,
    needsWholeObjects,
  };
}

/** All of a rule's namespace selectors must match. An empty value is refused in a query too, because it moves the search. */
export async function parseNamespaceSelector(clauses: Clauses): Promise<NamespaceSelector | undefined> {
  const selectors = await clauses.parse('namespace-selector', (text, flag) => {
    const empty = parseLabelSelector(text, flag).find(({ values }) => values.includes(''));
    if (empty && !clauses.booleanValue('allow-empty')) throw emptyValueError(flag, empty.pattern);
    return text;
  });
  return selectors.length > 0 ? compileNamespaceSelector(parsedValues(selectors).join(',')) : undefined;
}

/** Parses a list of resource types, such as `deploy,sts`. */
export function parseTypes(text: string): string[] {
  const resources = parseResourceArguments([text.replace(/\s*,\s*/g, ',')]);
  if (resources.every(({ name }) => name === undefined)) return resources.map(({ type }) => type);
  throw new UsageError(
    `${quoted(text)} names an object, but only resource types are allowed here`,
    `To select by name, use a "where" such as "@.metadata.name == 'api'", or a table with a name column.`,
  );
}

export async function parseMatchLimits(clauses: Clauses): Promise<MatchLimits> {
  const parseLimit = async (key: 'min-matches' | 'max-matches') =>
    (await clauses.parse(key, (text, flag) => parseCount(flag, text))).at(-1);
  const min = await parseLimit('min-matches');
  const max = await parseLimit('max-matches');
  if (min && max && Number(min.value) > Number(max.value)) {
    throw new UsageError(`${min.flag} ${min.value} is above ${max.flag} ${max.value}`, 'Swap the two numbers.');
  }
  return { min: min?.value, max: max?.value };
}
