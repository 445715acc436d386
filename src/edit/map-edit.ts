import { MAX_CSV_MEBIBYTES } from '../formats/csv.ts';
import { readText } from '../io/read-text.ts';
import { checkKey } from '../model/keys.ts';
import { UsageError } from '../util/errors.ts';
import { type Edit, type EditParseContext, splitAtEquals } from './edit.ts';
import { warningsForUnexpandedTemplates } from './likely-mistakes.ts';
import { parseValueMap } from './value-map.ts';

/** Parses `--map KEY=FILE`, and reads the file. */
export async function readMapEdit(
  text: string,
  { flag: name, annotationsField: annotations, resolvePath: pathOf }: EditParseContext,
): Promise<Edit> {
  const [key, typedFile] = splitAtEquals(text, name, 'KEY=FILE');
  checkKey(key, name);
  if (typedFile === '') {
    throw new UsageError(`${name} ${key}= names no file`, {
      commandLine: `Use ${name} KEY=FILE. Is a shell variable unset?`,
      rulesFile: `Use ${name} KEY=FILE.`,
    });
  }
  const file = pathOf(typedFile);
  const { map, warnings } = parseValueMap(await readText(file, MAX_CSV_MEBIBYTES), file);
  const rewrite = (oldValue: string) => map.get(oldValue)?.value ?? oldValue;
  const newValues = [...map.values()].map(({ value }) => value);
  return {
    asWritten: `${name} ${text}`,
    action: 'rewrite',
    field: annotations,
    key,
    rewrite,
    map: { file, rows: map },
    warnings: [...warnings, ...warningsForUnexpandedTemplates(name, key, newValues)],
  };
}
