import path from 'node:path';
import { isMap, isSeq, type Node } from 'yaml';
import { readText } from '../../io/read-text.ts';
import { didYouMean, quoted } from '../../text/wording.ts';
import { type FileLocation, UsageError } from '../../util/errors.ts';
import type { Clause, Rule } from '../rule.ts';
import { MAX_RULES, ruleKeyDefinitions, unknownRuleKeyError } from './keys.ts';
import { RulesYaml, rulesFileError } from './syntax.ts';
import { readRuleValues } from './values.ts';

const MAX_FILE_MEBIBYTES = 1;
/** A small file can expand to a huge one through YAML aliases, so these two limits apply after aliases are expanded. */
const MAX_VALUES = 50_000;
const MAX_CHARACTERS = 4_000_000;

const FILE_STRUCTURE_HINT = 'Begin the file with "rules:", and each rule below it with "- ".';

/** Reads the rules of all the files, in order. Each rule gets a unique name. */
export async function readRuleFiles(files: string[]): Promise<Rule[]> {
  const repeatedFile = files.find((file, index) =>
    files.slice(0, index).some((other) => path.relative(other, file) === ''),
  );
  if (repeatedFile)
    throw new UsageError(
      `--rules names ${repeatedFile} twice`,
      'Name the file only once. Otherwise its rules would run twice.',
    );

  const rules = new Map<string, Rule>();
  const totalSize = { values: 0, characters: 0 };
  for (const file of files) {
    const displayName = file === '-' ? 'standard input' : file;
    const yaml = new RulesYaml(await readText(file, MAX_FILE_MEBIBYTES), displayName);
    for (const item of ruleNodesOf(yaml, displayName)) {
      const location = yaml.locationOf(item);
      if (rules.size === MAX_RULES) {
        throw rulesFileError(
          location,
          `there are more rules than the limit of ${MAX_RULES}`,
          'If many rules differ only in their values, replace them with one rule that has a table.',
        );
      }
      const { name = `rule ${rules.size + 1}`, clauses } = readRule(yaml, yaml.resolve(item), location);
      const earlierRule = rules.get(name)?.location;
      if (earlierRule) {
        const where = `${earlierRule.file === displayName ? 'on' : `in ${earlierRule.file},`} line ${earlierRule.line}`;
        throw rulesFileError(
          location,
          `the rule ${where} is called ${quoted(name)} too`,
          'Give each rule a different name.',
        );
      }
      totalSize.values += clauses.length;
      totalSize.characters += clauses.reduce((sum, { value }) => sum + value.length, name.length);
      if (totalSize.values > MAX_VALUES || totalSize.characters > MAX_CHARACTERS) {
        throw rulesFileError(
          location,
          `with their YAML aliases written out, the rules exceed the limit of ${MAX_VALUES} values or ${MAX_CHARACTERS} characters`,
          "Put long lists in a table, or use 'KEY in @FILE'.",
        );
      }
      rules.set(name, { name, location, clauses });
    }
  }
  return [...rules.values()];
}

function ruleNodesOf(yaml: RulesYaml, file: string): Node[] {
  const { root } = yaml;
  if (!root) throw new UsageError(`${file} has no rules`, FILE_STRUCTURE_HINT);
  const entries = isMap(root) ? yaml.entriesOf(root, 'Put all rules in one list.') : [];
  const unknownEntry = entries.find(({ key }) => key !== 'rules' && key !== '$schema');
  if (unknownEntry) {
    const hint =
      unknownEntry.key === 'apiVersion' ? 'For a manifest, use -f.' : didYouMean(unknownEntry.key, ['rules']);
    throw rulesFileError(
      unknownEntry.location,
      `unknown key ${quoted(unknownEntry.key)} at the top of the file`,
      hint ?? FILE_STRUCTURE_HINT,
    );
  }
  const list = entries.find(({ key }) => key === 'rules');
  if (!list) throw rulesFileError(yaml.locationOf(root), 'the key "rules" is missing', FILE_STRUCTURE_HINT);
  if (list.value && !isSeq(list.value))
    throw rulesFileError(list.location, 'rules must be a list', FILE_STRUCTURE_HINT);
  if (!list.value?.items.length) throw rulesFileError(list.location, 'there are no rules', FILE_STRUCTURE_HINT);
  return list.value.items as Node[];
}

function readRule(yaml: RulesYaml, node: Node | undefined, location: FileLocation): Rule {
  if (node && !isMap(node)) {
    throw rulesFileError(location, 'a rule must be a map', 'Write keys and values, as in "- match: owner=team-one".');
  }
  const entries = node ? yaml.entriesOf(node, 'Give the key a list of values, or begin a new rule with "- ".') : [];
  const rule: Rule = { clauses: [] };
  for (const entry of entries) {
    const definition = ruleKeyDefinitions.get(entry.key);
    if (!definition) {
      throw unknownRuleKeyError(entry.key).at(entry.location);
    }
    for (const locatedValue of readRuleValues(yaml, entry, definition)) {
      if (entry.key === 'name') rule.name = locatedValue.value;
      else rule.clauses.push({ key: entry.key as Clause['key'], ...locatedValue });
    }
  }
  if (rule.clauses.length > 0) return rule;
  throw rulesFileError(
    location,
    'this rule has no types, selection or edit',
    'Remove the rule. If its lines belong to the rule above or below, remove the dash between them.',
  );
}
