import type { Diagnostic } from '../model/diagnostics/diagnostic.ts';
import type { Field } from '../model/field.ts';
import { ListFileReader, type StoredLists, toStoredLists } from '../select/lists.ts';
import type { SelectionText } from '../select/selection.ts';
import { hasNegatedRegex } from '../select/where/analyze-filter.ts';
import { UsageError } from '../util/errors.ts';
import { checkRuleSupportsNested } from './check-nested.ts';
import { compileRule } from './compile.ts';
import type { CompiledRule } from './compiled-rule.ts';
import { computesValues } from './computed-values.ts';
import { flagAsWritten, type Rule } from './rule.ts';

/** The rules of a run, in order. */
export interface RuleSet {
  rules: CompiledRule[];
  /** The selection that the command line's flags make. It is also part of the selection of every rule. */
  selection: SelectionText;
  /** The rules as a plan file or a journal stores them. Absent if version 1 of those formats can describe the run. */
  storedRules?: { name?: string; selection: SelectionText }[];
  /** The values of the files that `KEY in @FILE` conditions name. */
  lists?: StoredLists;
  /** The annotation keys and prefixes that the conditions of any rule name. */
  selectedKeys: string[];
  /** Whether the command line's keys are annotations of the object or of its pod template. */
  field: Field;
  hasEdits: boolean;
  /** True if an edit or a namespace selector reads each object's Namespace. */
  readsNamespaces: boolean;
  warnings: Diagnostic[];
}

/** What the command line says about which objects to read. This applies to every rule. */
export interface CommandLineInputs {
  /** True if the command line has resource types, `--all-kinds` or manifests. */
  hasTypes: boolean;
  /** True if the command line has object names or manifests. */
  hasNames: boolean;
}

const SELECTING_CLAUSES = ['match', 'where', 'map', 'table', 'selector', 'field-selector'];

/** Compiles a command's rules. The flags are added to each rule of the rules files, or are the only rule if there are none. */
export async function compileRuleSet(
  commandLine: Rule,
  rulesFromFiles: Rule[],
  inputs: CommandLineInputs,
): Promise<RuleSet> {
  const listReader = new ListFileReader();
  const commandLineRule = await compileRule(commandLine, listReader);
  const rules: CompiledRule[] = [];
  const addRule = (rule: Rule, compiled: CompiledRule) => {
    checkResourceTypes(compiled, inputs);
    checkEditHasSelection(rule, compiled, inputs);
    if (compiled.nested) checkRuleSupportsNested(compiled);
    rules.push(compiled);
  };
  if (rulesFromFiles.length === 0) addRule(commandLine, commandLineRule);
  for (const ruleFromFile of rulesFromFiles) {
    const rule = { ...ruleFromFile, clauses: [...commandLine.clauses, ...ruleFromFile.clauses] };
    addRule(rule, await compileRule(rule, listReader));
  }

  const fitsVersion1 = rulesFromFiles.length === 0 && fitsFormatVersion1(commandLineRule);
  return {
    rules,
    selection: commandLineRule.selection.spec,
    storedRules: fitsVersion1 ? undefined : rules.map(({ name, selection }) => ({ name, selection: selection.spec })),
    lists: toStoredLists(rules.map(({ selection }) => selection.lists)),
    selectedKeys: [...new Set(rules.flatMap(({ selection }) => selection.selectedKeys))],
    field: commandLineRule.selection.field,
    hasEdits: rules.some(({ isQuery }) => !isQuery),
    readsNamespaces: rules.some(
      ({ edits, ruleScope }) => ruleScope.namespaceSelector || edits.some((edit) => edit.readsNamespace),
    ),
    warnings: rules.flatMap(({ warnings }) => warnings),
  };
}

/** Whether version 1 of the plan and journal formats can describe the rule. */
function fitsFormatVersion1(rule: CompiledRule): boolean {
  const { lists, filters } = rule.selection;
  if (rule.nested || rule.table || computesValues(rule) || lists.size > 0 || filters.some(hasNegatedRegex))
    return false;
  return !rule.edits.some(({ field }) => field === 'spec' || field === 'template.labels');
}

/** Every rule needs resource types, from itself, from each row of its table, or from the command line. */
function checkResourceTypes({ location, ruleScope, table }: CompiledRule, inputs: CommandLineInputs): void {
  if (ruleScope.allKinds && ruleScope.types.length > 0) {
    throw new UsageError(
      `${flagAsWritten('all-kinds', location)} cannot be used with types`,
      'Keep only one of them.',
    ).at(location);
  }
  if (inputs.hasTypes || table?.sheet?.files !== undefined) return;
  const scopes = table?.ruleScopes ?? [ruleScope];
  if (scopes.every(({ types, allKinds }) => types.length > 0 || allKinds)) return;

  const someRowsHaveTypes = table?.ruleScopes.some(({ types }) => types.length > 0);
  const tableHint = table && someRowsHaveTypes ? `Not every row of ${table.file} names a kind.` : undefined;
  if (location) {
    throw new UsageError(
      'this rule has no types, so it does not say which resources to search',
      tableHint,
      'Add them to the rule, as in "types: svc", or give a type or --all-kinds on the command line.',
    ).at(location);
  }
  throw new UsageError(
    'no type was given',
    tableHint,
    'Give a resource type, as in: kubectl annotate-where svc --match owner=team-one',
    'Or use --all-kinds or -f. See --help.',
  );
}

/** An edit of every object must be asked for with `--all`, so that a forgotten condition does no harm. */
function checkEditHasSelection(
  { location, clauses }: Rule,
  { isQuery }: CompiledRule,
  inputs: CommandLineInputs,
): void {
  if (isQuery || inputs.hasNames) return;
  if (clauses.some(({ key, value }) => SELECTING_CLAUSES.includes(key) || (key === 'all' && value === 'true'))) return;
  throw new UsageError('this edit has no selection, and would change every object of the type', {
    commandLine: 'Narrow it with --match, --where, -l, --field-selector, -f or a name. To edit them all, add --all.',
    rulesFile: 'Narrow it with match, where or selector. To edit them all, add "all: true".',
  }).at(location);
}
