import { checkEditsDoNotConflict } from '../edit/conflicts.ts';
import { type Edit, isRewrite } from '../edit/edit.ts';
import { editParsers } from '../edit/kinds.ts';
import { ListFileReader } from '../select/lists.ts';
import { assembleSelection } from '../select/selection.ts';
import { checkFieldSelector, parseLabelSelector } from '../select/selectors.ts';
import { parseWhere } from '../select/where/parse.ts';
import { type FileLocation, UsageError } from '../util/errors.ts';
import { Clauses, type ParsedClause, parsedValues } from './clauses.ts';
import type { CompiledRule } from './compiled-rule.ts';
import { checkNoEmptyValues, warningsForLikelyMistakes } from './likely-mistakes.ts';
import { type Clause, flagAsWritten, type Rule, withErrorLocation } from './rule.ts';
import { parseMatchLimits, parseNamespaceSelector, parseRuleScope } from './rule-scope.ts';
import type { TableFile } from './table/read.ts';

/**
 * Parses a rule, reads the files that it names, and makes every check that needs no object.
 * `selectsStoredEdits` is true if the rule only chooses which edits of a plan or a journal to apply.
 */
export async function compileRule(
  rule: Rule,
  listReader = new ListFileReader(),
  selectsStoredEdits = false,
): Promise<CompiledRule> {
  const { name, location } = rule;
  const clauses = new Clauses(rule.clauses);
  const tableFile = await readTableClause(clauses);
  const podTemplate = isForPodTemplate(clauses.booleanValue('pod-template'), tableFile, location);
  const nested = isNested(clauses.booleanValue('nested'), tableFile, location);
  const parsed = {
    edits: await parseEdits(clauses, podTemplate),
    conditions: await clauses.parse('match', (text, flag, resolvePath) =>
      listReader.parseMatch(text, flag, resolvePath),
    ),
    filters: await clauses.parse('where', parseWhere),
    labelSelectors: await clauses.parse('selector', parseLabelSelector),
    fieldSelectors: await clauses.parse('field-selector', checkFieldSelector),
  };
  const edits = parsedValues(parsed.edits);
  const columnEdits = tableFile ? await parseColumnEdits(tableFile, podTemplate) : [];
  const allEdits = [...edits, ...columnEdits];
  await withErrorLocation(location, () => checkEditsDoNotConflict(allEdits));
  const leadsToWrites = selectsStoredEdits || allEdits.length > 0;
  if (leadsToWrites && !clauses.booleanValue('allow-empty')) checkNoEmptyValues(parsed);

  const namespaceSelector = await parseNamespaceSelector(clauses);
  const selection = assembleSelection({
    spec: {
      match: parsed.conditions.map(({ value }) => value.text),
      where: clauses.rawValues('where'),
      // All selectors must match. kubectl uses only the last one, but that could select more than the user meant.
      labelSelector: clauses.rawValues('selector').join(',') || undefined,
      fieldSelector: clauses.rawValues('field-selector').join(',') || undefined,
      namespaceSelector: namespaceSelector?.text,
      podTemplate,
      mapped: edits.flatMap(({ key, map }) => (map ? { key, values: [...map.rows.keys()] } : [])),
    },
    conditions: parsedValues(parsed.conditions),
    filters: parsedValues(parsed.filters),
    labelConditions: parsedValues(parsed.labelSelectors).flat(),
    extraSelectedKeys: edits.filter(isRewrite).map(({ key }) => key),
  });
  const needsWholeObjects = nested || selection.needsWholeObjects || edits.some((edit) => edit.needsWholeObject);
  const compiled = {
    name,
    location,
    ruleScope: { ...(await parseRuleScope(clauses, needsWholeObjects)), namespaceSelector },
    selection,
    edits,
    nested,
    isQuery: edits.length === 0,
    matchLimits: await withErrorLocation(location, () => parseMatchLimits(clauses)),
    overwrite: clauses.booleanValue('overwrite'),
    warnings: warningsForLikelyMistakes(parsed),
  };
  return tableFile ? (await import('./table/compile.ts')).addTableToRule(compiled, tableFile, columnEdits) : compiled;
}

async function readTableClause(clauses: Clauses): Promise<TableFile | undefined> {
  const [first, second] = await clauses.parse('table', async (file, _, resolvePath) =>
    (await import('./table/read.ts')).readTable(resolvePath(file)),
  );
  if (second) {
    throw new UsageError(
      'a rule takes one table, but this one has more',
      'Put each table in a separate rule of a rules file.',
    ).at(second.location);
  }
  return first?.value;
}

/** An exported sheet records whether its rows are for pod templates. `--pod-template` must agree with the sheet. */
function isForPodTemplate(
  flagValue: boolean | undefined,
  tableFile: TableFile | undefined,
  location: FileLocation | undefined,
): boolean {
  if (!tableFile?.mapKind) return flagValue ?? false;
  const isSheetForPodTemplate = tableFile.mapKind === 'pod template';
  if (flagValue === undefined || flagValue === isSheetForPodTemplate) return isSheetForPodTemplate;
  const flag = flagAsWritten('pod-template', location);
  throw new UsageError(
    `${flag} contradicts the "in map" column of ${tableFile.file}`,
    `Leave out ${flag}. Each row is written to the annotations that it was exported from.`,
  ).at(location);
}

/** An exported sheet records whether its rows are for nested maps. `--nested` must agree with the sheet. */
function isNested(
  flagValue: boolean | undefined,
  tableFile: TableFile | undefined,
  location: FileLocation | undefined,
): boolean {
  if (!tableFile?.mapKind) return flagValue ?? false;
  const isSheetNested = tableFile.mapKind === 'nested';
  if (flagValue === undefined || flagValue === isSheetNested) return isSheetNested;
  throw new UsageError(
    `${tableFile.file} was exported ${isSheetNested ? 'with' : 'without'} --nested, unlike the rest of this command`,
    'Apply this sheet without --nested. The sheet itself records where each row came from.',
  ).at(location);
}

/** Returns one edit for each column of the table that sets an annotation or a label. */
async function parseColumnEdits(tableFile: TableFile, podTemplate: boolean): Promise<Edit[]> {
  const edits: Edit[] = [];
  for (const clause of tableFile.editClauses) {
    const [edit] = parsedValues(await parseEdits(new Clauses([clause]), podTemplate)) as [Edit];
    edits.push({ ...edit, asWritten: `a column of ${tableFile.file}` });
  }
  return edits;
}

async function parseEdits(clauses: Clauses, podTemplate: boolean): Promise<ParsedClause<Edit>[]> {
  const annotations = podTemplate ? 'template.annotations' : 'annotations';
  const allowsEmpty = clauses.booleanValue('allow-empty') ?? false;
  const edits: ParsedClause<Edit>[] = [];
  for (const [key, parseEdit] of Object.entries(editParsers)) {
    const parsed = await clauses.parse(key as Clause['key'], (text, flag, resolvePath) =>
      parseEdit(text, { flag, annotationsField: annotations, allowsEmpty, resolvePath }),
    );
    edits.push(...parsed);
  }
  return edits;
}
