import { didYouMean, quoted } from '../../text/wording.ts';
import { UsageError } from '../../util/errors.ts';

/** The names that the words of `--contexts` stand for, each once, in the order of the words and then of `names`. */
export function matchContexts(words: string[], names: string[], among: string): string[] {
  const chosen = words.flatMap((word) => {
    const fitting = names.includes(word) ? [word] : names.filter((name) => fits(word, name));
    if (fitting.length > 0) return fitting;
    throw new UsageError(
      `--contexts: ${quoted(word)} fits no context of ${among}`,
      didYouMean(word, names) ?? `It has: ${names.join(', ') || 'none'}`,
    );
  });
  return [...new Set(chosen)];
}

/** `*` stands for any text. */
function fits(pattern: string, name: string): boolean {
  const [first = '', ...others] = pattern.split('*');
  const last = others.pop();
  if (last === undefined || !name.startsWith(first)) return false;
  let position = first.length;
  for (const part of others) {
    const found = name.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return name.slice(position).endsWith(last);
}
