import { checkConflicts, type Edit } from '../edit/edit.ts';
import { editParsers } from '../edit/kinds.ts';
import { ListReader } from '../select/lists.ts';
import { assembleSelection } from '../select/selection.ts';
import { checkFieldSelector, parseLabelSelector } from '../select/selectors.ts';
import { parseWhere } from '../select/where/parse.ts';
import { UsageError } from '../util/errors.ts';
import { Clauses, type ParsedClause, valuesOf } from './clauses.ts';
import type { CompiledRule } from './compiled.ts';
import { doubtsAbout, refuseEmptyValues } from './likely-mistakes.ts';
import { at, type Clause, type FileLocation, flagAsWritten, placed, type Rule } from './rule.ts';
import { parseMatchLimits, parseRuleScope } from './rule-scope.ts';
import type { TableFile } from './table/read.ts';

/** Checks all that can be known without an object. */
export async function compileRule(
  { name, location, clauses: written }: Rule,
  lists = new ListReader(),
  narrowsAnEdit = false,
): Promise<CompiledRule> {
  const clauses = new Clauses(written);
  const sheet = await readTableOf(clauses);
  const podTemplate = isForPodTemplate(clauses.switch('pod-template'), sheet, location);
  const parts = {
    edits: await parseEdits(clauses, podTemplate),
    conditions: await clauses.parse('match', (text, name, pathOf) => lists.parseMatch(text, name, pathOf)),
    filters: await clauses.parse('where', parseWhere),
    labelSelectors: await clauses.parse('selector', parseLabelSelector),
    fieldSelectors: await clauses.parse('field-selector', checkFieldSelector),
  };
  const edits = valuesOf(parts.edits);
  const table = sheet && { sheet, edits: await parseColumnEdits(sheet, podTemplate) };
  const allEdits = [...edits, ...(table?.edits ?? [])];
  await at(location, () => checkConflicts(allEdits));
  if ((narrowsAnEdit || allEdits.length > 0) && !clauses.switch('allow-empty')) refuseEmptyValues(parts);

  const selection = assembleSelection({
    spec: {
      match: parts.conditions.map(({ value }) => value.text),
      where: clauses.texts('where'),
      // kubectl keeps only the last selector, which would widen the selection.
      labelSelector: clauses.texts('selector').join(',') || undefined,
      fieldSelector: clauses.texts('field-selector').join(',') || undefined,
      podTemplate,
      mapped: edits.flatMap(({ key, map }) => (map ? { key, values: [...map.rows.keys()] } : [])),
    },
    conditions: valuesOf(parts.conditions),
    filters: valuesOf(parts.filters),
    labelConditions: valuesOf(parts.labelSelectors).flat(),
    alsoAsked: edits.filter(({ action }) => action === 'rewrite').map(({ key }) => key),
  });
  const rule = {
    name,
    location,
    ruleScope: await parseRuleScope(clauses, selection.needsWholeObjects || edits.some(({ needsWhole }) => needsWhole)),
    selection,
    edits,
    isQuery: edits.length === 0,
    matchLimits: await at(location, () => parseMatchLimits(clauses)),
    overwrite: clauses.switch('overwrite'),
    warnings: doubtsAbout(parts),
  };
  return table ? (await import('./table/compile.ts')).withTable(rule, table.sheet, table.edits) : rule;
}

async function readTableOf(clauses: Clauses): Promise<TableFile | undefined> {
  const [table, second] = await clauses.parse('table', async (file, _, pathOf) =>
    (await import('./table/read.ts')).readTable(pathOf(file)),
  );
  if (second) throw new UsageError(placed(second.location, 'a rule takes one table'), 'Give each its own rule.');
  return table?.value;
}

/** A sheet says for itself whether it is for pod templates. */
function isForPodTemplate(
  asked: boolean | undefined,
  sheet: TableFile | undefined,
  location: FileLocation | undefined,
): boolean {
  if (!sheet?.mapKind) return asked ?? false;
  const exported = sheet.mapKind === 'pod template';
  if (asked === undefined || asked === exported) return exported;
  const flag = flagAsWritten('pod-template', location);
  throw new UsageError(
    placed(location, `${flag} contradicts the "in map" column of ${sheet.file}`),
    `Leave out ${flag}: each row goes back to where it came from.`,
  );
}

/** An edit for each edit column. */
async function parseColumnEdits(sheet: TableFile, podTemplate: boolean): Promise<Edit[]> {
  const edits: Edit[] = [];
  for (const clause of sheet.edits) {
    const [edit] = valuesOf(await parseEdits(new Clauses([clause]), podTemplate)) as [Edit];
    edits.push({ ...edit, typed: `a column of ${sheet.file}` });
  }
  return edits;
}

async function parseEdits(clauses: Clauses, podTemplate: boolean): Promise<ParsedClause<Edit>[]> {
  const annotations = podTemplate ? 'template.annotations' : 'annotations';
  const edits: ParsedClause<Edit>[] = [];
  for (const [key, parse] of Object.entries(editParsers)) {
    edits.push(
      ...(await clauses.parse(key as Clause['key'], (text, name, pathOf) =>
        parse(text, { name, annotations, pathOf }),
      )),
    );
  }
  return edits;
}
