const CHARACTER_CLASS = String.raw`\[(?:\\.|[^\]\\])*\]`;
/** A character class with a quantifier, such as `[a-z]+` or `\w*`. */
const REPEATED_CLASS = String.raw`(${CHARACTER_CLASS}|\\[dsSw])(?:[*+]|\{[\d,]+\})`;
/** One literal punctuation character, such as `-` or `\.`. */
const SEPARATOR = String.raw`(\\x[\da-f]{2}|\\[^\w\s]|[-_,;:/@= ])`;
/** A repeated group such as `(\w+\.)*` or `(-[a-z]+)*`, an escape, a character class, or the opening of a group. */
const TOKEN = new RegExp(
  String.raw`\((?:\?:)?(?:${REPEATED_CLASS}${SEPARATOR}|${SEPARATOR}${REPEATED_CLASS})\)(?=[*+{])|\\.|${CHARACTER_CLASS}|\(\?(?:<\w+>|<?[=!]|:)`,
  'gs',
);

/**
 * Returns a function that estimates the most backtracking steps that `regex` can need for a value of a given length.
 * The estimate is too high rather than too low. It is Infinity if a repeated group might match the same text in
 * several ways, as in `(a+)+`.
 */
export function worstCaseStepsOf(regex: RegExp): (length: number) => number {
  const structure = simplifyRegexPattern(regex);
  if (/\)[*+{]/.test(structure)) return () => Number.POSITIVE_INFINITY;

  const isAnchored = /^\^[^|]*$/.test(structure) && !regex.multiline;
  // Without `^`, the search starts again at each position, which costs as much as one more quantifier.
  const loopCount = (structure.match(/[*+]|\{\d+,/g)?.length ?? 0) + (isAnchored ? 0 : 1);
  // A lookahead or lookbehind consumes no text, so the rest of the pattern reads the same text again.
  const lookaroundFactor = /\(\?<?[=!]/.test(regex.source) ? 2 ** loopCount : 1;
  const factor = structure.length * countBranches(structure) * lookaroundFactor;
  const hasCountedQuantifier = /\{\d+/.test(structure);
  return (length) => {
    let steps = hasCountedQuantifier ? factor * (length + 1) : factor;
    // Multiplies by the number of ways to divide the text among the quantifiers.
    for (let loop = 1; loop <= loopCount; loop++) steps *= (length + loop) / loop;
    return steps;
  };
}

/** Simplifies a pattern by writing `x` for each escape, class or group that can match in only one way. */
function simplifyRegexPattern({ source, flags }: RegExp): string {
  return source
    .replace(
      TOKEN,
      (token, classBefore?: string, separatorAfter?: string, separatorBefore?: string, classAfter?: string) => {
        const repeatedClass = classBefore ?? classAfter;
        const separator = separatorAfter ?? separatorBefore;
        if (repeatedClass && separator) {
          // `(\w+\.)*` can split a text in only one way, unless the class also matches the separator.
          return new RegExp(repeatedClass, flags).test(unescapeSeparator(separator)) ? '(x*)' : 'x';
        }
        // A backreference can be as long as the whole value, so it counts as a quantifier.
        if (/^\\[1-9k]/.test(token)) return '(x*)';
        return token.startsWith('(') ? '(' : 'x';
      },
    )
    .replace(/\([^()|*+?{]*\)/g, 'x')
    .replace(/([*+?])\?/g, '$1');
}

function unescapeSeparator(separator: string): string {
  if (!separator.startsWith('\\x')) return separator.slice(-1);
  return String.fromCharCode(Number.parseInt(separator.slice(2), 16));
}

/** Counts the ways to choose among the alternatives (`|`) and the optional parts (`?`) of a pattern. */
function countBranches(structure: string): number {
  const enclosingGroups: { inEarlierAlternatives: number; inThisAlternative: number }[] = [];
  let group = { inEarlierAlternatives: 0, inThisAlternative: 1 };
  const branchesInGroup = () => group.inEarlierAlternatives + group.inThisAlternative;
  for (const char of structure) {
    if (char === '?') group.inThisAlternative *= 2;
    else if (char === '|') group = { inEarlierAlternatives: branchesInGroup(), inThisAlternative: 1 };
    else if (char === '(') {
      enclosingGroups.push(group);
      group = { inEarlierAlternatives: 0, inThisAlternative: 1 };
    } else if (char === ')') {
      const branches = branchesInGroup();
      group = enclosingGroups.pop() ?? group;
      group.inThisAlternative *= branches;
    }
  }
  return branchesInGroup();
}
