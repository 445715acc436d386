const CLASS = String.raw`\[(?:\\.|[^\]\\])*\]`;
const RUN = String.raw`(${CLASS}|\\[dsSw])(?:[*+]|\{[\d,]+\})`;
const MARK = String.raw`(\\x[\da-f]{2}|\\[^\w\s]|[-_,;:/@= ])`;
/** A group such as `(\w+\.)` or `(-[a-z]+)`, an escape, a class, or the opening of a group. */
const TOKEN = new RegExp(
  String.raw`\((?:\?:)?(?:${RUN}${MARK}|${MARK}${RUN})\)(?=[*+{])|\\.|${CLASS}|\(\?(?:<\w+>|<?[=!]|:)`,
  'gs',
);

/**
 * An upper bound on the steps of a backtracking search through a value of some length. It errs on the high side,
 * up to Infinity for a repeated group that might match the same text in several ways.
 */
export function worstCaseOf(regex: RegExp): (length: number) => number {
  const outline = outlineOf(regex);
  if (/\)[*+{]/.test(outline)) return () => Number.POSITIVE_INFINITY;

  const isAnchored = /^\^[^|]*$/.test(outline) && !regex.multiline;
  const loops = (outline.match(/[*+]|\{\d+,/g)?.length ?? 0) + (isAnchored ? 0 : 1);
  // The loops of a lookaround read text that the others read again.
  const rereads = /\(\?<?[=!]/.test(regex.source) ? 2 ** loops : 1;
  const factor = outline.length * branchesOf(outline) * rereads;
  const counts = /\{\d+/.test(outline);
  return (length) => {
    // The number of ways to share the text out among the loops.
    let steps = counts ? factor * (length + 1) : factor;
    for (let loop = 1; loop <= loops; loop++) steps *= (length + loop) / loop;
    return steps;
  };
}

/** The pattern's structure alone, with an `x` for whatever matches in only one way. */
function outlineOf({ source, flags }: RegExp): string {
  return source
    .replace(TOKEN, (token, runBefore?: string, markAfter?: string, markBefore?: string, runAfter?: string) => {
      const [run, mark] = [runBefore ?? runAfter, markAfter ?? markBefore];
      if (run && mark) return new RegExp(run, flags).test(charOf(mark)) ? '(x*)' : 'x';
      // A backreference reads up to the whole value.
      if (/^\\[1-9k]/.test(token)) return '(x*)';
      return token.startsWith('(') ? '(' : 'x';
    })
    .replace(/\([^()|*+?{]*\)/g, 'x')
    .replace(/([*+?])\?/g, '$1');
}

function charOf(mark: string): string {
  return mark.startsWith('\\x') ? String.fromCharCode(Number.parseInt(mark.slice(2), 16)) : mark.slice(-1);
}

/** The number of routes through the alternatives and optional parts. */
function branchesOf(outline: string): number {
  const outer: { earlier: number; current: number }[] = [];
  let group = { earlier: 0, current: 1 };
  for (const char of outline) {
    if (char === '?') group.current *= 2;
    else if (char === '|') group = { earlier: group.earlier + group.current, current: 1 };
    else if (char === '(') {
      outer.push(group);
      group = { earlier: 0, current: 1 };
    } else if (char === ')') {
      const routes = group.earlier + group.current;
      group = outer.pop() ?? group;
      group.current *= routes;
    }
  }
  return group.earlier + group.current;
}
