/** How many characters of a line are read on each side of a key. This limits the work in a huge line. */
export const MAX_LINE_CONTEXT = 400;
/** How many characters before a key are searched for its parent field. This limits the work in a huge map. */
export const MAX_PRECEDING_TEXT = 8000;

const NON_ANNOTATION_FIELD =
  /^(?!.*annotation)(?:.*(?:labels?|selector|labelKeys|topologyKey)|match(?:Expressions|Fields)|tolerations|taints|finalizers|description|image|repository|provisioner|controllerName|apiVersion)$/i;

/** Whether a field's keys or values can look like annotation keys but are something else, such as labels. */
export function isNonAnnotationField(field: string): boolean {
  return NON_ANNOTATION_FIELD.test(field);
}

/** Whether a value is unknown because a template or a variable fills it in later, or because SOPS encrypted it. */
export function isUnknownValue(value: string): boolean {
  return /\{[{%]|\$[{(]|^ENC\[/.test(value);
}

/** A key with no dot or slash, such as `owner`, is also an ordinary word. So finding it in a text proves little. */
export function isPlainWord(key: string): boolean {
  return !/[./]/.test(key);
}

export function isApiVersion(key: string): boolean {
  return /\/v\d+((alpha|beta)\d+)?$/.test(key);
}

/** Whether the nearest `annotations` above has `alert` or `expr` beside it. The nearest line comes first in `linesAbove`. */
export function isInAlert(linesAbove: Iterable<string>): boolean {
  let indent: number | undefined;
  for (const line of linesAbove) {
    const [, margin, field] = /^([\s-]*)["']?(\w+)["']?\s*\+?[:=]/.exec(line.slice(0, MAX_LINE_CONTEXT)) ?? [];
    if (margin === undefined) continue;
    if (field === 'annotations') indent ??= margin.length;
    if (indent === undefined || margin.length > indent) continue;
    if (margin.length < indent) return false;
    const isFirstFieldOfItem = margin.includes('-');
    if (field === 'alert' || field === 'expr') return true;
    if (isFirstFieldOfItem) return false;
  }
  return false;
}

/**
 * Guesses whether a key is used as an annotation in text that cannot be parsed, from its line and its indentation.
 * The key ends at `keyEnd`. If the text is a string in a document, `enclosingField` is the field that holds the string.
 * Returns `undefined` if the key is not an annotation here. An empty list of `values` means that the value is unknown.
 */
export function annotationUseInText(
  text: string,
  key: string,
  keyEnd: number,
  enclosingField = '',
): { values: string[] } | undefined {
  const precedingText = text.slice(Math.max(0, keyEnd - MAX_PRECEDING_TEXT), keyEnd);
  const linesAbove = precedingText.split('\n');
  const line = (linesAbove.pop() as string).slice(-MAX_LINE_CONTEXT).split('\\n').at(-1) as string;
  const before = withoutTrailingKey(line, key);
  const after = text.slice(keyEnd, keyEnd + MAX_LINE_CONTEXT).split(/\r?\n|\\n/, 1)[0] as string;
  if (isInComment(precedingText, before)) return undefined;

  const fieldOnLine = fieldNamedOnLine(before);
  const fieldAbove = parentField(line, linesAbove) ?? enclosingField;
  if (isNonAnnotationField(fieldOnLine)) return undefined;
  if (!/annotation/i.test(fieldOnLine) && isNonAnnotationField(fieldAbove)) return undefined;
  if (isApiVersion(key) || (fieldAbove === 'annotations' && isInAlert(linesAbove.toReversed()))) return undefined;
  if (isPlainWord(key) && !isWordUsedAsAnnotation(before, after, fieldOnLine || fieldAbove)) return undefined;
  return { values: possibleValues(after) };
}

/** Finds the field in forms such as `annotations['k']`, `index .annotations "k"` and `labels: {a: b, k: v}`. */
function fieldNamedOnLine(beforeKey: string): string {
  const match =
    /([\w-]+)\\?["']?\s*[:=]\s*\{[^{}]*$/.exec(beforeKey) ??
    /([\w-]+)(?:[./[]|[ :]+\\?["'])[["'\\]*$/.exec(beforeKey) ??
    /([\w-]+)["']?:\s/.exec(beforeKey);
  return match?.[1] ?? '';
}

/** A plain word counts only if it is looked up in annotations, is a key of an annotation map, or is in a list of keys. */
function isWordUsedAsAnnotation(before: string, after: string, field: string): boolean {
  const isLookup = /annotations[./[\s]+[["'\\]*$/i.test(before);
  const isMapKey = /(^[\s-]*|[{,]\s*|\}\}\s*)\\?["']?$/.test(before) && /^\\?["']?\s*[:=]/.test(after);
  const isListItem =
    /(^[\s-]*|[,[!]\s*|Selector:\s*)["']?$/.test(before) && /^["']?\s*($|[,!=\]]|(not)?in\b)/.test(after);
  return isLookup || (isMapKey && /annotation/i.test(field)) || (isListItem && /annotation(s|Selector)$/i.test(field));
}

/** The line ends with the key, which may be longer than `key` because of escapes. */
function withoutTrailingKey(line: string, key: string): string {
  let start = line.length;
  for (let remaining = key.length; remaining > 0 && start > 0; remaining--) {
    start -= line.endsWith('~1', start) ? 2 : 1;
    while (remaining > 1 && line[start - 1] === '\\') start--;
  }
  return line.slice(0, start);
}

function isInComment(precedingText: string, lineBeforeKey: string): boolean {
  const commentStart = precedingText.lastIndexOf('/*');
  const isInHelmComment =
    commentStart > precedingText.lastIndexOf('*/') && /\{\{-?\s*$/.test(precedingText.slice(0, commentStart).slice(-8));
  const isInJinjaComment = precedingText.lastIndexOf('{#') > precedingText.lastIndexOf('#}');
  const withoutStrings = lineBeforeKey.replace(/"[^"]*("|$)|(?<!\w)'[^']*('|$)/g, '""');
  return isInHelmComment || isInJinjaComment || /(^|\s)#/.test(withoutStrings);
}

/** The key of the nearest line above that is indented less, or the name of the Helm template that is being defined. */
function parentField(line: string, linesAbove: string[]): string | undefined {
  const indent = line.search(/[^\s-]/);
  for (const lineAbove of linesAbove.toReversed()) {
    const definition = /\{\{-?\s*define\s+"([^"]*)"/.exec(lineAbove);
    if (definition) return definition[1];
    const [, margin, key] = /^([\s-]*)["']?(\w[\w./-]*)["']?:(?:\s|$)/.exec(lineAbove.slice(0, MAX_LINE_CONTEXT)) ?? [];
    if (margin !== undefined && margin.length < indent) return key;
  }
  return undefined;
}

/** An unquoted value has several readings, because it may end with its line, at a comma or brace, or at a space. */
export function possibleValues(afterKey: string): string[] {
  const written = /^["']?\s*(?::\s|:(?=")|==?)\s*(.*)/.exec(afterKey)?.[1]?.trim();
  if (!written || afterKey.length >= MAX_LINE_CONTEXT || isUnknownValue(written)) return [];
  const needsYamlParser = /^[|>*&!$~]|^null\b|\\|''/.test(written);
  if (needsYamlParser) return [];
  const quoted = /^(["'])(.*?)\1/.exec(written);
  if (quoted) return [quoted[2] as string];
  const unquoted = written.replace(/\s+#.*/, '');
  return [unquoted, unquoted.replace(/\s*[,}"'].*/, ''), unquoted.replace(/\s.*/, '')];
}
