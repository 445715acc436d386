import { type Hint, UsageError } from '../../util/errors.ts';

const EXCERPT_CHARACTERS_PER_SIDE = 50;

/** Reads the text of a filter or template from left to right. Its errors show the position of the mistake. */
export class TextScanner {
  readonly text: string;
  readonly #name: string;
  position = 0;

  /** `name` is how error messages refer to the text, such as `--where`. */
  constructor(text: string, name: string) {
    this.text = text;
    this.#name = name;
  }

  get rest(): string {
    return this.text.slice(this.position);
  }

  /** If `pattern` matches at the current position, moves past the match and returns it. `pattern` needs the y flag. */
  take(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.position;
    const match = pattern.exec(this.text) ?? undefined;
    if (match) this.position = pattern.lastIndex;
    return match;
  }

  /** Skips white space, and then does the same as `take`. */
  token(pattern: RegExp): RegExpExecArray | undefined {
    this.take(/\s*/y);
    return this.take(pattern);
  }

  expect(pattern: RegExp, expected: string): void {
    if (!this.token(pattern)) this.unexpected(expected);
  }

  /** Throws an error about the text at the current position, with a specific hint for the most common mistakes. */
  unexpected(expected: string): never {
    const { rest } = this;
    if (/^[‘’“”„‚]/.test(rest)) this.fail('this is a typographic quote', `Use straight quotes: ' or ".`);
    if (/^=(?![=~])/.test(rest)) this.fail('a single = is not an operator', 'Compare with ==.');
    if (/^(&(?!&)|\|(?!\|)|(and|or)\b)/i.test(rest)) {
      this.fail(`expected ${expected}`, 'Join conditions with && or ||.');
    }
    this.fail(`expected ${expected}, but ${rest === '' ? 'the filter ends' : 'found something else'}`);
  }

  fail(problem: string, hint?: Hint, position = this.position): never {
    const start = Math.max(0, position - EXCERPT_CHARACTERS_PER_SIDE);
    const excerpt = this.text.slice(start, position + EXCERPT_CHARACTERS_PER_SIDE).replace(/\p{Cc}/gu, ' ');
    throw new UsageError(
      `${this.#name}, at position ${position + 1}: ${problem}`,
      excerpt,
      `${' '.repeat(position - start)}^`,
      hint,
    );
  }
}
