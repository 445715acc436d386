import {
  checkConflicts,
  type Edit,
  parseRemove,
  parseSet,
  parseToLabel,
  parseTransfer,
  splitPair,
} from '../edit/edit.ts';
import { parseReplace } from '../edit/replace.ts';
import type { ValueMap } from '../edit/value-map.ts';
import { type Notice, UsageError } from '../errors.ts';
import type { Field } from '../model/field.ts';
import { checkKey } from '../model/keys.ts';
import { readText } from '../read-text.ts';
import { looksLikeConditions } from '../select/match.ts';
import { compileSelection, type Selection } from '../select/selection.ts';
import { quoted } from '../wording.ts';
import type { Flags } from './flags.ts';

const MAX_MAP_MEBIBYTES = 32;

export interface EditOptions {
  selection: Selection;
  edits: Edit[];
  maps: { key: string; file: string; map: ValueMap }[];
  warnings: Notice[];
}

/** The selection and the edits, which depend on each other: a map selects, and an edit names keys. */
export async function parseEditOptions(flags: Flags): Promise<EditOptions> {
  const podTemplate = flags['pod-template'] ?? false;
  const field: Field = podTemplate ? 'template.annotations' : 'annotations';
  const tables = await Promise.all((flags.map ?? []).map(readMap));
  const edits: Edit[] = [
    ...(flags.set ?? []).map((text) => parseSet(text, field)),
    ...(flags.remove ?? []).map((text) => parseRemove(text, field)),
    ...(flags.rename ?? []).map((text) => parseTransfer('rename', text, field)),
    ...(flags.copy ?? []).map((text) => parseTransfer('copy', text, field)),
    ...(flags.replace ?? []).map((text) => parseReplace(text, field)),
    ...tables.map(({ key, file, map }): Edit => {
      return {
        flag: `--map ${key}=${file}`,
        action: 'rewrite',
        field,
        key,
        rewrite: (old) => map.get(old)?.value ?? old,
      };
    }),
    ...(flags['set-label'] ?? []).map((text) => parseSet(text, 'labels')),
    ...(flags['remove-label'] ?? []).map((text) => parseRemove(text, 'labels')),
    ...(flags['to-label'] ?? []).map(parseToLabel),
  ];
  checkConflicts(edits);
  if (podTemplate && edits.some((edit) => edit.field === 'labels')) {
    throw new UsageError(
      "--pod-template cannot go with label edits, as a workload's selector depends on those labels",
      'Edit labels in a run of their own.',
    );
  }

  const selection = compileSelection(
    {
      match: flags.match ?? [],
      where: flags.where ?? [],
      // kubectl keeps only the last selector, which would widen the selection.
      labelSelector: flags.selector?.join(','),
      fieldSelector: flags['field-selector']?.join(','),
      podTemplate,
      mapped: tables.map(({ key, map }) => ({ key, values: [...map.keys()] })),
    },
    edits.filter(({ action }) => action === 'rewrite').map(({ key }) => key),
  );

  const literals = [
    ...selection.conditions.flatMap(({ pattern, values }) =>
      values.map((value) => ({ flag: '--match', key: pattern, value })),
    ),
    ...edits.flatMap((edit) =>
      edit.action === 'set' ? { ...edit, flag: edit.field === 'labels' ? '--set-label' : '--set' } : [],
    ),
  ];
  const empty = [...literals, ...exclusionsIn(selection)].find(({ value }) => value === '');
  if (empty && edits.length > 0 && !flags['allow-empty']) {
    throw new UsageError(
      `${empty.flag} has an empty value for ${empty.key}`,
      'Is a shell variable unset? If the value is meant to be empty, add --allow-empty.',
    );
  }
  const listLike = literals
    .filter(({ value }) => looksLikeConditions(value))
    .map(({ flag, key, value }) => ({
      message: `${flag} takes ${quoted(value)} as one value for ${key}`,
      hints: [`For several keys, give each its own ${flag}.`],
    }));
  return {
    selection,
    edits,
    maps: tables,
    warnings: [
      ...tables.flatMap(({ warnings }) => warnings),
      ...selection.conditions.flatMap(({ doubt }) => doubt ?? []),
      ...listLike,
    ],
  };
}

/** `-l "app!=$UNSET"` is a valid selector, and holds for nearly everything. */
function exclusionsIn({ labelConditions, spec }: Selection): { flag: string; key: string; value: string }[] {
  const labels = labelConditions
    .filter(({ negated }) => negated)
    .flatMap(({ pattern, values }) => values.map((value) => ({ flag: '-l', key: pattern, value })));
  const names = /(?:^|,)\s*(metadata\.\w+)!=(?:,|$)/.exec(spec.fieldSelector ?? '')?.slice(1) ?? [];
  return [...labels, ...names.map((key) => ({ flag: '--field-selector', key, value: '' }))];
}

async function readMap(text: string) {
  const [key, file] = splitPair(text, '--map', 'KEY=FILE');
  checkKey(key, '--map');
  if (file === '') {
    throw new UsageError(`--map ${key}= names no file`, 'Use --map KEY=FILE. Is a shell variable unset?');
  }
  const { parseValueMap } = await import('../edit/value-map.ts');
  return { key, file, ...parseValueMap(await readText(file, MAX_MAP_MEBIBYTES), file) };
}
