/** How far a mention's surroundings are read, which bounds the work in a huge line or map. */
const REACH = 400;
const LOOK_BACK = 8000;

/** Fields whose keys or values only look like annotation keys. */
const LOOK_ALIKE =
  /^(?!.*annotation)(?:.*(?:labels?|selector|labelKeys|topologyKey)|match(?:Expressions|Fields)|tolerations|taints|finalizers|description|image|repository|provisioner|controllerName|apiVersion)$/i;

export function isLookAlike(field: string): boolean {
  return LOOK_ALIKE.test(field);
}

/** Whether a value is filled in later, or cannot be read. */
export function isUnknowable(value: string): boolean {
  return /\{[{%]|\$[{(]|^ENC\[/.test(value);
}

/** A key with no domain, such as `owner`, is also a word. */
export function isBare(key: string): boolean {
  return !/[./]/.test(key);
}

/**
 * Judges a key in text that has no known structure, by its line and its indentation. `field` holds the text.
 * Gives nothing if no annotation is meant, and otherwise what its value may be: any, if none is listed.
 */
export function readMention(text: string, key: string, end: number, field = ''): { values: string[] } | undefined {
  const above = text.slice(Math.max(0, end - LOOK_BACK), end);
  const lines = above.split('\n');
  const line = (lines.pop() as string).slice(-REACH).split('\\n').at(-1) as string;
  const before = withoutKey(line, key);
  const after = text.slice(end, end + REACH).split(/\r?\n|\\n/, 1)[0] as string;
  if (isComment(above, before)) return undefined;

  // As in `annotations['k']`, `annotations.[k]`, `index .annotations "k"` and `labels: {a: b, k: v}`.
  const named =
    /([\w-]+)\\?["']?\s*[:=]\s*\{[^{}]*$/.exec(before) ?? /([\w-]+)(?:[./[]|[ :]+\\?["'])[["'\\]*$/.exec(before);
  const owner = named?.[1] ?? /([\w-]+)["']?:\s/.exec(before)?.[1] ?? '';
  const parent = parentOf(line, lines) ?? field;
  if (isLookAlike(owner) || (!/annotation/i.test(owner) && isLookAlike(parent))) return undefined;
  if (/\/v\d+((alpha|beta)\d+)?$/.test(key)) return undefined;

  if (isBare(key)) {
    const isAccess = /annotations[./[\s]+[["'\\]*$/i.test(before);
    const isEntry = /(^[\s-]*|[{,]\s*|\}\}\s*)\\?["']?$/.test(before) && /^\\?["']?\s*[:=]/.test(after);
    const isListed = /annotation(s|Selector)$/i.test(owner || parent) && /^["']?\s*($|[,!=\]]|(not)?in\b)/.test(after);
    const startsItem = /(^[\s-]*|[,[!]\s*|Selector:\s*)["']?$/.test(before);
    if (!isAccess && !(isEntry && /annotation/i.test(owner || parent)) && !(isListed && startsItem)) return undefined;
  }
  return { values: valuesIn(after) };
}

function withoutKey(line: string, key: string): string {
  let start = line.length;
  for (let left = key.length; left > 0 && start > 0; left--) {
    start -= line.endsWith('~1', start) ? 2 : 1;
    while (left > 1 && line[start - 1] === '\\') start--;
  }
  return line.slice(0, start);
}

function isComment(above: string, before: string): boolean {
  const opened = above.lastIndexOf('/*');
  const inAction = opened > above.lastIndexOf('*/') && /\{\{-?\s*$/.test(above.slice(0, opened).slice(-8));
  const unquoted = before.replace(/"[^"]*("|$)|(?<!\w)'[^']*('|$)/g, '""');
  return inAction || above.lastIndexOf('{#') > above.lastIndexOf('#}') || /(^|\s)#/.test(unquoted);
}

/** The key of the nearest line that is indented less, or the name of the Helm template that is being defined. */
function parentOf(line: string, above: string[]): string | undefined {
  const indent = line.search(/[^\s-]/);
  for (const earlier of above.toReversed()) {
    const defined = /\{\{-?\s*define\s+"([^"]*)"/.exec(earlier);
    if (defined) return defined[1];
    const [, margin, key] = /^([\s-]*)["']?(\w[\w./-]*)["']?:(?:\s|$)/.exec(earlier.slice(0, REACH)) ?? [];
    if (margin !== undefined && margin.length < indent) return key;
  }
  return undefined;
}

/** A plain value may end with its line, or at a comma or brace. */
function valuesIn(after: string): string[] {
  const written = /^["']?\s*(?::\s|:(?=")|==?)\s*(.*)/.exec(after)?.[1]?.trim();
  if (!written || after.length >= REACH || isUnknowable(written) || /^[|>*&!$~]|^null\b|\\|''/.test(written)) return [];
  const quoted = /^(["'])(.*?)\1/.exec(written);
  if (quoted) return [quoted[2] as string];
  const plain = written.replace(/\s+#.*/, '');
  return [plain, plain.replace(/\s*[,}"'].*/, ''), plain.replace(/\s.*/, '')];
}
