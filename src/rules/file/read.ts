import path from 'node:path';
import { isMap, isSeq, type Node } from 'yaml';
import { readText } from '../../io/read-text.ts';
import { didYouMean, quoted } from '../../text/wording.ts';
import { UsageError } from '../../util/errors.ts';
import type { Clause, FileLocation, Rule } from '../rule.ts';
import { fileKeys, MAX_RULES, unknownKey } from './keys.ts';
import { RulesYaml, refusal } from './syntax.ts';
import { valuesIn } from './values.ts';

const MAX_FILE_MEBIBYTES = 1;
/** These two count what aliases stand for, which the size of a file does not. */
const MAX_VALUES = 50_000;
const MAX_CHARACTERS = 4_000_000;

const OUTLINE = 'Begin the file with "rules:", and each rule below it with "- ".';

/** The rules of all the files, in order, each with a name of its own. */
export async function readRuleFiles(files: string[]): Promise<Rule[]> {
  const twice = files.find((file, index) => files.slice(0, index).some((other) => path.relative(other, file) === ''));
  if (twice) throw new UsageError(`--rules names ${twice} twice`, 'Keep one, or its rules would run twice.');

  const rules = new Map<string, Rule>();
  const size = { values: 0, characters: 0 };
  for (const file of files) {
    const label = file === '-' ? 'standard input' : file;
    const syntax = new RulesYaml(await readText(file, MAX_FILE_MEBIBYTES), label);
    for (const item of itemsOf(syntax, label)) {
      const location = syntax.placeOf(item);
      if (rules.size === MAX_RULES) {
        throw refusal(
          location,
          `there are more rules than the limit of ${MAX_RULES}`,
          'Put rules of one form in a table.',
        );
      }
      const { name = `rule ${rules.size + 1}`, clauses } = readRule(syntax, syntax.resolve(item), location);
      const other = rules.get(name)?.location;
      if (other) {
        const where = `${other.file === label ? 'on' : `in ${other.file},`} line ${other.line}`;
        throw refusal(location, `the rule ${where} is called ${quoted(name)} too`, 'Give each rule a name of its own.');
      }
      size.values += clauses.length;
      size.characters += clauses.reduce((sum, { value }) => sum + value.length, name.length);
      if (size.values > MAX_VALUES || size.characters > MAX_CHARACTERS) {
        throw refusal(
          location,
          `with aliases written out, the rules pass the limit of ${MAX_VALUES} values or ${MAX_CHARACTERS} characters`,
          "Put long lists in a table, or use 'KEY in @FILE'.",
        );
      }
      rules.set(name, { name, location, clauses });
    }
  }
  return [...rules.values()];
}

function itemsOf(syntax: RulesYaml, file: string): Node[] {
  const { root } = syntax;
  if (!root) throw new UsageError(`${file} has no rules`, OUTLINE);
  const entries = isMap(root) ? syntax.entriesOf(root, 'Put all rules in one list.') : [];
  const stray = entries.find(({ key }) => key !== 'rules' && key !== '$schema');
  if (stray) {
    const hint = stray.key === 'apiVersion' ? 'For a manifest, use -f.' : didYouMean(stray.key, ['rules']);
    throw refusal(stray.location, `unknown key ${quoted(stray.key)} at the top of the file`, hint ?? OUTLINE);
  }
  const list = entries.find(({ key }) => key === 'rules');
  if (!list) throw refusal(syntax.placeOf(root), 'the key "rules" is missing', OUTLINE);
  if (list.value && !isSeq(list.value)) throw refusal(list.location, 'rules must be a list', OUTLINE);
  if (!list.value?.items.length) throw refusal(list.location, 'there are no rules', OUTLINE);
  return list.value.items as Node[];
}

function readRule(syntax: RulesYaml, node: Node | undefined, location: FileLocation): Rule {
  if (node && !isMap(node)) {
    throw refusal(location, 'a rule must be a map', 'Write keys and values, as in "- match: owner=team-one".');
  }
  const entries = node ? syntax.entriesOf(node, 'Give it a list of values, or begin a new rule with "- ".') : [];
  const rule: Rule = { clauses: [] };
  for (const entry of entries) {
    const definition = fileKeys.get(entry.key);
    if (!definition) {
      const { message, hints } = unknownKey(entry.key);
      throw refusal(entry.location, message, ...hints);
    }
    for (const written of valuesIn(syntax, entry, definition)) {
      if (entry.key === 'name') rule.name = written.value;
      else rule.clauses.push({ key: entry.key as Clause['key'], ...written });
    }
  }
  if (rule.clauses.length > 0) return rule;
  throw refusal(location, 'this rule has no types, selection or edit', 'Remove it, or the dash that cuts it off.');
}
