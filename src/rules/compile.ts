import { checkConflicts, type Edit } from '../edit/edit.ts';
import { editParsers } from '../edit/kinds.ts';
import { UsageError } from '../errors.ts';
import { ListReader } from '../select/lists.ts';
import { assembleSelection } from '../select/selection.ts';
import { checkFieldSelector, parseLabelSelector } from '../select/selectors.ts';
import { parseWhere } from '../select/where/parse.ts';
import { Clauses, valuesOf, type Written } from './clauses.ts';
import type { CompiledRule } from './compiled.ts';
import { parseBounds, parseReach } from './reach.ts';
import { at, type Clause, type Place, placed, type Rule, spelling } from './rule.ts';
import { doubtsAbout, refuseEmptyValues } from './slips.ts';
import type { TableFile } from './table/read.ts';

/** Checks all that can be known without an object. */
export async function compileRule(
  { name, place, clauses: written }: Rule,
  lists = new ListReader(),
  narrowsAnEdit = false,
): Promise<CompiledRule> {
  const clauses = new Clauses(written);
  const sheet = await readTableOf(clauses);
  const podTemplate = isForPodTemplate(clauses.switch('pod-template'), sheet, place);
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
  await at(place, () => checkConflicts(allEdits));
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
    place,
    reach: await parseReach(clauses, selection.needsWholeObjects || edits.some(({ needsWhole }) => needsWhole)),
    selection,
    edits,
    isQuery: edits.length === 0,
    bounds: await at(place, () => parseBounds(clauses)),
    overwrite: clauses.switch('overwrite'),
    warnings: doubtsAbout(parts),
  };
  return table ? (await import('./table/compile.ts')).withTable(rule, table.sheet, table.edits) : rule;
}

async function readTableOf(clauses: Clauses): Promise<TableFile | undefined> {
  const [table, second] = await clauses.parse('table', async (file, _, pathOf) =>
    (await import('./table/read.ts')).readTable(pathOf(file)),
  );
  if (second) throw new UsageError(placed(second.place, 'a rule takes one table'), 'Give each its own rule.');
  return table?.value;
}

/** A sheet says for itself whether it is for pod templates. */
function isForPodTemplate(asked: boolean | undefined, sheet: TableFile | undefined, place: Place | undefined): boolean {
  if (!sheet?.mapKind) return asked ?? false;
  const exported = sheet.mapKind === 'pod template';
  if (asked === undefined || asked === exported) return exported;
  const flag = spelling('pod-template', place);
  throw new UsageError(
    placed(place, `${flag} contradicts the "in map" column of ${sheet.file}`),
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

async function parseEdits(clauses: Clauses, podTemplate: boolean): Promise<Written<Edit>[]> {
  const annotations = podTemplate ? 'template.annotations' : 'annotations';
  const edits: Written<Edit>[] = [];
  for (const [key, parse] of Object.entries(editParsers)) {
    edits.push(
      ...(await clauses.parse(key as Clause['key'], (text, name, pathOf) =>
        parse(text, { name, annotations, pathOf }),
      )),
    );
  }
  return edits;
}
