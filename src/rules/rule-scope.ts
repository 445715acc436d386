import { checkNamespace } from '../model/keys.ts';
import { parseTargets } from '../select/targets.ts';
import { quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';
import { parseCount } from '../util/parse-numbers.ts';
import { type Clauses, valuesOf } from './clauses.ts';
import type { MatchLimits, RuleScope } from './compiled.ts';

export async function parseRuleScope(clauses: Clauses, whole: boolean): Promise<RuleScope> {
  const written = await clauses.parse('types', parseTypes);
  const types = written.flatMap(({ value, location }) => value.map((type) => ({ type, location })));
  const namespaces = valuesOf(await clauses.parse('namespace', checkNamespace));
  return {
    types: types.length > 0 ? [types] : [],
    allKinds: clauses.switch('all-kinds') ?? false,
    namespaces: namespaces.length > 0 ? namespaces : undefined,
    ignoreNotFound: clauses.switch('ignore-not-found') ?? false,
    whole,
  };
}

/** `deploy,sts` */
export function parseTypes(text: string): string[] {
  const targets = parseTargets([text.replace(/\s*,\s*/g, ',')]);
  if (targets.every(({ name }) => name === undefined)) return targets.map(({ type }) => type);
  throw new UsageError(
    `${quoted(text)} names an object, and only a type can stand here`,
    `Select by name with a where, such as "@.metadata.name == 'api'", or with a table's name column.`,
  );
}

export async function parseMatchLimits(clauses: Clauses): Promise<MatchLimits> {
  const parse = async (key: 'min-matches' | 'max-matches') =>
    (await clauses.parse(key, (text, name) => parseCount(name, text))).at(-1);
  const [least, most] = [await parse('min-matches'), await parse('max-matches')];
  if (least && most && Number(least.value) > Number(most.value)) {
    throw new UsageError(`${least.name} ${least.value} is above ${most.name} ${most.value}`, 'Swap them.');
  }
  return { min: least?.value, max: most?.value };
}
