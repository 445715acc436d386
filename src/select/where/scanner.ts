import { UsageError } from '../../util/errors.ts';

const EXCERPT_RADIUS = 50;

/** A position in a filter's text, and errors that point at it. */
export class Scanner {
  readonly text: string;
  readonly #name: string;
  position = 0;

  /** `name` is what to call the text in an error. */
  constructor(text: string, name: string) {
    this.text = text;
    this.#name = name;
  }

  get rest(): string {
    return this.text.slice(this.position);
  }

  /** Consumes a sticky pattern if it comes next. */
  take(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.position;
    const match = pattern.exec(this.text) ?? undefined;
    if (match) this.position = pattern.lastIndex;
    return match;
  }

  /** Like `take`, after any white space. */
  token(pattern: RegExp): RegExpExecArray | undefined {
    this.take(/\s*/y);
    return this.take(pattern);
  }

  expect(pattern: RegExp, expected: string): void {
    if (!this.token(pattern)) this.unexpected(expected);
  }

  /** Fails at the next token, naming the usual mistakes. */
  unexpected(expected: string): never {
    const { rest } = this;
    if (/^[‘’“”„‚]/.test(rest)) this.fail('this is a typographic quote', `Use straight quotes: ' or ".`);
    if (/^=(?![=~])/.test(rest)) this.fail('a single = is not an operator', 'Compare with ==.');
    if (/^(&(?!&)|\|(?!\|)|(and|or)\b)/i.test(rest)) {
      this.fail(`expected ${expected}`, 'Join conditions with && or ||.');
    }
    this.fail(`expected ${expected}, but ${rest === '' ? 'the filter ends' : 'found something else'}`);
  }

  fail(cause: string, fix?: string, position = this.position): never {
    const start = Math.max(0, position - EXCERPT_RADIUS);
    const excerpt = this.text.slice(start, position + EXCERPT_RADIUS).replace(/\p{Cc}/gu, ' ');
    throw new UsageError(
      `${this.#name}, at position ${position + 1}: ${cause}`,
      excerpt,
      `${' '.repeat(position - start)}^`,
      fix,
    );
  }
}
