import yaml from 'js-yaml';
import { escapeForTerminal, escapeJsonForTerminal } from '../text/printable.ts';

const TRUE = /^(?:[yY]|[yY]es|YES|[tT]rue|TRUE|[oO]n|ON)$/;
const FALSE = /^(?:[nN]|[nN]o|NO|[fF]alse|FALSE|[oO]ff|OFF)$/;
export const YAML_NULL_PATTERN = /^(?:~|[nN]ull|NULL)?$/;
/** kubectl's YAML parser ignores underscores anywhere in a number. */
const NUMBER =
  /^(?:[-+]_*)?(?:0_*[xX]_*[\da-fA-F][\da-fA-F_]*|0_*[oO]_*[0-7][0-7_]*|0_*[bB]_*[01][01_]*|(?:\._*\d[\d_]*|\d[\d_]*(?:\.[\d_]*)?)(?:[eE]_*[-+]?_*\d[\d_]*)?)$/;
/** Infinity, NaN, dates, base-60 numbers and `=`. We read these as strings, but some YAML 1.1 parsers do not. */
const AMBIGUOUS_SCALAR =
  /^(?:[-+]?\.(?:inf|nan)$|\d{4}-\d\d?-\d\d?(?:$|[t\s])|[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$|0b[-+]|=$)/i;

const parserLimits = { maxDepth: 500, maxTotalMergeKeys: 1_000_000 };

const isNumber = (value: unknown) => typeof value === 'number' || typeof value === 'bigint';

/** Reads every scalar as the text that was typed. Unknown tags are ignored, as kubectl ignores them. */
const textSchema = yaml.FAILSAFE_SCHEMA.extend({
  implicit: [scalarType('merge', /^<<$/)],
  explicit: (['scalar', 'sequence', 'mapping'] as const).map((kind) => new yaml.Type('', { kind, multi: true })),
});

/** Gives unquoted scalars the types that kubectl gives them. That is YAML 1.1, where `yes` is true and `0644` is octal. */
const kubectlSchema = textSchema.extend({
  implicit: [
    scalarType('null', YAML_NULL_PATTERN, { construct: () => null, predicate: (value) => value === null }),
    scalarType('bool', new RegExp(`${TRUE.source}|${FALSE.source}`), {
      construct: (text) => TRUE.test(text),
      predicate: (value) => typeof value === 'boolean',
    }),
    // A number that is too large stays a string. An example is the commit hash 12e3456.
    scalarType(
      'float',
      { test: (text) => NUMBER.test(text) && Number.isFinite(Number(toNumber(text))) },
      { construct: toNumber, predicate: isNumber },
    ),
    scalarType('timestamp', AMBIGUOUS_SCALAR),
  ],
  explicit: [
    scalarType('int', NUMBER, { construct: toNumber }),
    scalarType('binary', /^/, { construct: (text) => Buffer.from(text, 'base64').toString() }),
  ],
});

/** A YAML syntax error. Its message never quotes the YAML text, which may be a credential or a Secret. */
export class YamlError extends Error {
  /** The line of the error. The first line is 1. */
  readonly line: number;

  constructor(cause: yaml.YAMLException) {
    super(cause.reason.replace(/ ".*"|!<.*>/s, ''));
    this.line = (cause.mark?.line ?? 0) + 1;
  }
}

interface YamlReadOptions {
  /** If true, every scalar is read as a string, exactly as it was typed. */
  asText?: boolean;
  /** The parser calls this at the start and at the end of each node. */
  listener?: yaml.LoadOptions['listener'];
}

/** Reads one document as kubectl does. A repeated key is allowed, and the last one wins. */
export function parseYaml(text: string, { asText, listener }: YamlReadOptions = {}): unknown {
  try {
    return (
      yaml.load(text, { schema: asText ? textSchema : kubectlSchema, json: true, listener, ...parserLimits }) ?? null
    );
  } catch (error) {
    throw error instanceof yaml.YAMLException ? new YamlError(error) : error;
  }
}

export function formatYaml(value: object): string {
  const options = {
    schema: kubectlSchema,
    lineWidth: -1,
    noRefs: true,
    noArrayIndent: true,
    quotingType: '"',
  } as const;
  const text = yaml.dump(value, options);
  // js-yaml leaves some unprintable characters unquoted. An escape works only in double quotes, so then we force quotes.
  return escapeJsonForTerminal(text) === text
    ? text
    : escapeJsonForTerminal(yaml.dump(value, { ...options, forceQuotes: true }));
}

/** Whether YAML reads this text as the same string when it has no quotes. `inFlow` means inside `{ }` or `[ ]`. */
export function isSafeAsUnquotedYaml(text: string, inFlow = false): boolean {
  const readsAsOtherType =
    text === '<<' || [TRUE, FALSE, YAML_NULL_PATTERN, NUMBER, AMBIGUOUS_SCALAR].some((pattern) => pattern.test(text));
  const hasYamlSyntax =
    /^(?:[-?:,[\]{}#&*!|>'"%@`\s]|\.\.\.)|:\s|\s#|[:\s]$/.test(text) || (inFlow && /[,[\]{}:?]/.test(text));
  return !readsAsOtherType && !hasYamlSyntax && escapeForTerminal(text) === text;
}

function scalarType(
  name: string,
  pattern: Pick<RegExp, 'test'>,
  options: Pick<yaml.TypeConstructorOptions, 'construct' | 'predicate'> = {},
): yaml.Type {
  const resolve = (text: string | null) => pattern.test(text ?? '');
  return new yaml.Type(`tag:yaml.org,2002:${name}`, { kind: 'scalar', resolve, represent: String, ...options });
}

function toNumber(text: string): number | bigint {
  const digits = text.replace(/^[-+]|_/g, '').replace(/^0(?=[0-7]+$)/, '0o');
  const magnitude = Number(digits);
  const value = /^(\d+|0[xob].+)$/i.test(digits) && !Number.isSafeInteger(magnitude) ? BigInt(digits) : magnitude;
  return text.startsWith('-') ? -value : value;
}
