import { type Flag, flagsByName, nameOfShortFlag } from '../flags.ts';
import { didYouMean, quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';
import { isTemplateFormat } from './output-format.ts';

const TRUE = /^(1|t|true)$/i;
const FALSE = /^(0|f|false)$/i;

/**
 * Spells every flag as `--name=value`, from any of kubectl's spellings, and refuses the slips that could widen an
 * edit. yargs would read `-ojson` as five flags, and let `--dry-run` or a forgotten value swallow the next word.
 */
export function spellOut(argv: string[]): { flagWords: string[]; positionals: string[] } {
  const words = [...argv];
  const flagWords: string[] = [];
  const positionals: string[] = [];

  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (word === '--') positionals.push(...words.splice(0));
    else if (!looksLikeFlag(word)) positionals.push(word);
    else {
      for (const { name, attached } of word.startsWith('--') ? [splitLong(word)] : splitShort(word)) {
        const flag = flagsByName.get(name) as Flag;
        const value = flag.value ? takeValue(name, flag, attached, words) : switchValue(name, flag, attached, words[0]);
        flagWords.push(`--${name}=${value}`);
      }
    }
  }
  return { flagWords, positionals };
}

interface Use {
  name: string;
  attached?: string;
}

function looksLikeFlag(word: string): boolean {
  return word.startsWith('-') && word !== '-';
}

function splitLong(word: string): Use {
  const [, name = '', attached] = /^--([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
  if (flagsByName.has(name)) return { name, attached };
  throw new UsageError(
    `unknown flag ${quoted(`--${name}`)}`,
    didYouMean(name, flagsByName.keys(), '--') ?? 'See --help.',
  );
}

function splitShort(word: string): Use[] {
  // `-namespace shop` would otherwise be the namespace "amespace".
  const long = word.slice(1).split('=', 1)[0] ?? '';
  if (long.length > 1 && flagsByName.has(long)) throw new UsageError(`-${long} needs two dashes`, `Type --${long}.`);

  const uses: Use[] = [];
  for (let index = 1; index < word.length; index++) {
    const name = nameOfShortFlag(word.charAt(index));
    if (!name) throw new UsageError(`unknown flag ${quoted(`-${word.charAt(index)}`)}`, 'See --help.');
    const rest = word.slice(index + 1);
    if (rest.startsWith('=')) return [...uses, { name, attached: rest.slice(1) }];
    if (flagsByName.get(name)?.value) return [...uses, { name, attached: rest || undefined }];
    uses.push({ name });
  }
  return uses;
}

function takeValue(name: string, flag: Flag, attached: string | undefined, words: string[]): string {
  const usage = `Type --${name} ${flag.value}`;
  const value = attached ?? words.shift();
  if (value === undefined) throw new UsageError(`--${name} needs a value`, `${usage}.`);
  if (attached === undefined && looksLikeFlag(value)) {
    throw new UsageError(
      `--${name} needs a value, but is followed by the flag ${quoted(value.split('=', 1)[0] ?? '')}`,
      `${usage}, or --${name}=${flag.value} for a value that begins with a dash.`,
    );
  }
  if (value.trim() === '') {
    throw new UsageError(`--${name} has an empty value`, `${usage}, or leave the flag out. Is a shell variable unset?`);
  }
  if (name === 'output' && isTemplateFormat(value)) return value;
  return flag.choices ? chosen(name, value, flag.choices) : value;
}

function switchValue(name: string, { modes }: Flag, attached: string | undefined, next = ''): string {
  if (attached === undefined) {
    if (/^(true|false)$/i.test(next) || modes?.includes(next.toLowerCase())) {
      const mode = modes && !modes.includes(next.toLowerCase()) ? modes.join('|') : next.toLowerCase();
      throw new UsageError(
        `"--${name} ${next}" would take ${next} for the name of an object`,
        `Type --${name}=${mode}. For an object of that name, put the name before the flags.`,
      );
    }
    return modes?.[0] ?? 'true';
  }
  if (modes) return chosen(name, attached, modes);
  if (TRUE.test(attached) || FALSE.test(attached)) return String(TRUE.test(attached));
  return chosen(name, attached, ['true', 'false']);
}

function chosen(name: string, value: string, choices: string[]): string {
  if (choices.includes(value)) return value;
  throw new UsageError(
    `--${name} cannot be ${quoted(value)}`,
    didYouMean(value, choices),
    `Use one of: ${choices.join(', ')}.`,
  );
}
