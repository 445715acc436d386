import type { Field } from '../model/field.ts';
import { ListReader, type StoredLists, storedLists } from '../select/lists.ts';
import type { SelectionSpec } from '../select/selection.ts';
import { hasNegatedRegex } from '../select/where/inspect.ts';
import { type Notice, UsageError } from '../util/errors.ts';
import { compileRule } from './compile.ts';
import type { CompiledRule } from './compiled.ts';
import { flagAsWritten, placed, type Rule } from './rule.ts';
import { computesValues } from './values.ts';

/** The rules of a run, in order. */
export interface RuleSet {
  rules: CompiledRule[];
  /** The command line's own selection, which every rule has too. */
  selection: SelectionSpec;
  /** What a plan or a journal keeps of the rules, where format version 1 cannot say what they do. */
  stored?: { name?: string; selection: SelectionSpec }[];
  /** The lists that those selections name. */
  lists?: StoredLists;
  /** The keys and prefixes that any rule asks about. */
  asked: string[];
  /** Where the command line's own keys are. */
  field: Field;
  hasEdits: boolean;
  /** Whether an edit looks at each object's Namespace. */
  inherits: boolean;
  warnings: Notice[];
}

/** What a command line gives every rule, besides its flags. */
export interface Frame {
  /** Whether it has types, `--all-kinds` or manifests. */
  hasTypes: boolean;
  /** Whether it has names or manifests. */
  hasNames: boolean;
}

const narrowing = ['match', 'where', 'map', 'table', 'selector', 'field-selector'];

/** With rules from files, the command line narrows each. Otherwise it is the only rule. */
export async function compileRuleSet(commandLine: Rule, fromFiles: Rule[], frame: Frame): Promise<RuleSet> {
  const lists = new ListReader();
  const own = await compileRule(commandLine, lists);
  if (fromFiles.length === 0) checkExtent(commandLine, own, frame);
  const rules = fromFiles.length > 0 ? [] : [own];
  for (const written of fromFiles) {
    const rule = { ...written, clauses: [...commandLine.clauses, ...written.clauses] };
    const compiled = await compileRule(rule, lists);
    checkExtent(rule, compiled, frame);
    rules.push(compiled);
  }

  const stored = rules.map(({ name, selection }) => ({ name, selection: selection.spec }));
  return {
    rules,
    selection: own.selection.spec,
    stored: fromFiles.length > 0 || isBeyondVersion1(own) ? stored : undefined,
    lists: storedLists(rules.map(({ selection }) => selection.lists)),
    asked: [...new Set(rules.flatMap(({ selection }) => selection.asked))],
    field: own.selection.field,
    hasEdits: rules.some(({ isQuery }) => !isQuery),
    inherits: rules.some(({ edits }) => edits.some(({ inherits }) => inherits)),
    warnings: rules.flatMap(({ warnings }) => warnings),
  };
}

function isBeyondVersion1(rule: CompiledRule): boolean {
  const { lists, filters } = rule.selection;
  const hasNewField = rule.edits.some(({ field }) => field === 'spec' || field === 'template.labels');
  return !!rule.table || computesValues(rule) || hasNewField || lists.size > 0 || filters.some(hasNegatedRegex);
}

function checkExtent({ location, clauses }: Rule, { ruleScope, table, isQuery }: CompiledRule, frame: Frame): void {
  const refuse = (message: string, ...hints: string[]) => new UsageError(placed(location, message), ...hints);
  const [all, allKinds] = [flagAsWritten('all', location), flagAsWritten('all-kinds', location)];
  if (ruleScope.allKinds && ruleScope.types.length > 0)
    throw refuse(`${allKinds} cannot go with types`, 'Keep one of them.');
  const hasTypes = frame.hasTypes || table?.sheet?.files !== undefined;
  if (!hasTypes && (table?.ruleScopes ?? [ruleScope]).some(({ types, allKinds }) => types.length === 0 && !allKinds)) {
    const rows = table?.ruleScopes.some(({ types }) => types.length > 0)
      ? [`Not every row of ${table.file} names a kind.`]
      : [];
    throw location
      ? refuse(
          'this rule has no types',
          ...rows,
          'Give the rule some, as in "types: svc", or give the command line a type or --all-kinds.',
        )
      : refuse(
          'no type was given',
          ...rows,
          'Give one, as in: kubectl annotate-where svc --match owner=team-one',
          'Or use --all-kinds or -f. See --help.',
        );
  }
  const isNarrowed = clauses.some(({ key, value }) => narrowing.includes(key) || (key === 'all' && value === 'true'));
  if (isQuery || isNarrowed || frame.hasNames) return;
  throw refuse(
    'this edit has no selection, and would change every object of the type',
    location
      ? 'Narrow it with match, where or selector. To edit them all, add "all: true".'
      : `Narrow it with --match, --where, -l, --field-selector, -f or a name. To edit them all, add ${all}.`,
  );
}
