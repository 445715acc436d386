import { type Flag, flagsByName, nameOfShortFlag } from '../flags.ts';
import { didYouMean, quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';
import { isJsonPathFormat, refuseUnsupportedTemplateFormat } from './template-formats.ts';
import { isListOfCodes } from './warnings-as-errors.ts';

const TRUE = /^(1|t|true)$/i;
const FALSE = /^(0|f|false)$/i;

/**
 * Rewrites every flag as `--name=value`, from any spelling that kubectl accepts, and refuses the typing mistakes that
 * could make an edit change more objects. yargs cannot do this alone: it reads `-ojson` as five flags, and it takes
 * the next word as the value of `--dry-run`, or of a flag whose value was forgotten.
 */
export function normalizeArgv(argv: string[]): { flagWords: string[]; positionals: string[] } {
  const remainingWords = [...argv];
  const flagWords: string[] = [];
  const positionals: string[] = [];

  for (let word = remainingWords.shift(); word !== undefined; word = remainingWords.shift()) {
    if (word === '--') positionals.push(...remainingWords.splice(0));
    else if (!looksLikeFlag(word)) positionals.push(word);
    else {
      for (const typedFlag of word.startsWith('--') ? [splitLongFlag(word)] : splitShortFlags(word)) {
        const flag = flagsByName.get(typedFlag.name) as Flag;
        const value = flag.value
          ? takeRequiredValue(typedFlag, flag, remainingWords)
          : valueOfSwitch(typedFlag, flag, remainingWords[0]);
        flagWords.push(`--${typedFlag.name}=${value}`);
      }
    }
  }
  return { flagWords, positionals };
}

/** One flag as it appears on the command line. */
interface FlagOnCommandLine {
  name: string;
  /** A value in the same word as the flag, as in `--namespace=shop` or `-nshop`. */
  attachedValue?: string;
}

function looksLikeFlag(word: string): boolean {
  return word.startsWith('-') && word !== '-';
}

function splitLongFlag(word: string): FlagOnCommandLine {
  const [, name = '', attachedValue] = /^--([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
  if (flagsByName.has(name)) return { name, attachedValue };
  throw new UsageError(
    `unknown flag ${quoted(`--${name}`)}`,
    didYouMean(name, flagsByName.keys(), '--') ?? 'See --help.',
  );
}

/** One word can hold several short flags, as in `-Ai`. */
function splitShortFlags(word: string): FlagOnCommandLine[] {
  // Without this check, `-namespace shop` would mean the namespace "amespace".
  const longName = word.slice(1).split('=', 1)[0] ?? '';
  if (longName.length > 1 && flagsByName.has(longName)) {
    throw new UsageError(`-${longName} needs two dashes`, `Type --${longName}.`);
  }

  const typedFlags: FlagOnCommandLine[] = [];
  for (let index = 1; index < word.length; index++) {
    const name = nameOfShortFlag(word.charAt(index));
    if (!name) throw new UsageError(`unknown flag ${quoted(`-${word.charAt(index)}`)}`, 'See --help.');
    const rest = word.slice(index + 1);
    if (rest.startsWith('=')) return [...typedFlags, { name, attachedValue: rest.slice(1) }];
    if (flagsByName.get(name)?.value) return [...typedFlags, { name, attachedValue: rest || undefined }];
    typedFlags.push({ name });
  }
  return typedFlags;
}

/** Removes the value from `remainingWords`, unless the value is attached to the flag. */
function takeRequiredValue({ name, attachedValue }: FlagOnCommandLine, flag: Flag, remainingWords: string[]): string {
  const usage = `Type --${name} ${flag.value}`;
  const value = attachedValue ?? remainingWords.shift();
  if (value === undefined) throw new UsageError(`--${name} needs a value`, `${usage}.`);
  if (attachedValue === undefined && looksLikeFlag(value)) {
    throw new UsageError(
      `--${name} needs a value, but is followed by the flag ${quoted(value.split('=', 1)[0] ?? '')}`,
      `${usage}, or --${name}=${flag.value} for a value that begins with a dash.`,
    );
  }
  refuseEmptyFlagValue(name, value, usage);
  if (name === 'output') {
    if (isJsonPathFormat(value)) return value;
    refuseUnsupportedTemplateFormat(value);
  }
  return flag.choices ? checkFlagValueIsAllowed(name, value, flag.choices) : value;
}

/** A switch is a flag that needs no value. As in kubectl, it takes a value only after `=`. */
function valueOfSwitch({ name, attachedValue }: FlagOnCommandLine, flag: Flag, nextWord = ''): string {
  if (attachedValue === undefined) {
    refuseSpaceBeforeSwitchValue(name, flag, nextWord);
    return flag.modes?.[0] ?? 'true';
  }
  if (flag.modes) return checkFlagValueIsAllowed(name, attachedValue, flag.modes);
  if (TRUE.test(attachedValue)) return 'true';
  if (FALSE.test(attachedValue)) return 'false';
  if (!flag.optionalValue) return checkFlagValueIsAllowed(name, attachedValue, ['true', 'false']);
  refuseEmptyFlagValue(name, attachedValue, `Type --${name} or --${name}=${flag.optionalValue}`);
  return attachedValue;
}

/** Refuses a space in place of the `=` after a switch, as in `--dry-run server`. */
function refuseSpaceBeforeSwitchValue(name: string, { modes }: Flag, nextWord: string): void {
  const value = nextWord.toLowerCase();
  const isMode = modes?.includes(value);
  const isCodes = name === 'warnings-as-errors' && isListOfCodes(value);
  if (!isMode && !isCodes && value !== 'true' && value !== 'false') return;
  throw new UsageError(
    `"--${name} ${nextWord}" would treat ${nextWord} as the name of an object`,
    `Type --${name}=${modes && !isMode ? modes.join('|') : value}. If an object has that name, put the name before the flags.`,
  );
}

function refuseEmptyFlagValue(name: string, value: string, usage: string): void {
  if (value.trim() !== '') return;
  throw new UsageError(`--${name} has an empty value`, `${usage}, or leave the flag out. Is a shell variable unset?`);
}

function checkFlagValueIsAllowed(name: string, value: string, choices: string[]): string {
  if (choices.includes(value)) return value;
  throw new UsageError(
    `--${name} cannot be ${quoted(value)}`,
    didYouMean(value, choices),
    `Use one of: ${choices.join(', ')}.`,
  );
}
