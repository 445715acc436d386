import type { KeyMention } from './mentions.ts';
import type { AnnotationUse } from './uses-in-document.ts';
import {
  isApiVersion,
  isInAlert,
  isPlainWord,
  MAX_LINE_CONTEXT,
  MAX_PRECEDING_TEXT,
  possibleValues,
} from './uses-in-text.ts';

const LABEL_FIELD = /^(?!.*annotation).*(?:labels|selector)(?:Mixin)?$/i;

/**
 * Finds the uses of keys in a file of any language, such as Terraform, Jsonnet, a script or Markdown.
 * The syntax is unknown, so a key with a domain counts everywhere, even in a comment, unless it is plainly a label.
 * A plain word counts only where it is plainly an annotation key.
 */
export function usesInOtherText(text: string, mentions: KeyMention[]): AnnotationUse[] {
  return mentions.flatMap((mention): AnnotationUse | [] => {
    const { key, start, end } = mention;
    if (isPlainWord(key) ? isWordInSentence(text, mention) : isApiVersion(key)) return [];
    const lineStart = text.slice(Math.max(0, start - MAX_LINE_CONTEXT), start);
    const before = lineStart.slice(lineStart.lastIndexOf('\n') + 1);
    const after = text.slice(end, end + MAX_LINE_CONTEXT).split(/\r?\n/, 1)[0] as string;
    const above = text.slice(Math.max(0, start - MAX_PRECEDING_TEXT), start - before.length);

    const isMapKey = /(?:^[\s-]*|[{,(]\s*|:\s+)\\?["']?$/.test(before) && /^\\?["']?\s*[+?!]?(?::|=(?!=))/.test(after);
    const field = isMapKey ? nameOfEnclosingMap(before, above) : '';
    if (LABEL_FIELD.test(field) || (field === 'annotations' && isInAlert(linesUpward(above)))) return [];
    const isAnnotation = /annotation/i.test(field) || isLookup(before) || isArgumentOfAnnotate(before, after, above);
    if (isPlainWord(key) && !isAnnotation) return [];
    return { mention, foundIn: 'other-text', route: [], values: knownValues(key, after) };
  });
}

/** A quick test for the most common case: a word after a space, with no sign after it that would give it a value. */
function isWordInSentence(text: string, { start, end }: KeyMention): boolean {
  return text[start - 1] === ' ' && !/^\s*(?:[-+?!:=]|$)/.test(text.slice(end, end + MAX_LINE_CONTEXT));
}

/** As in `annotations["owner"]`, `.annotations.owner`, `annotations.get('owner')` and `lookup(annotations, "owner")`. */
function isLookup(before: string): boolean {
  return /annotations(?:\(\))?(?:[./]\\?["']?|(?:\??\.?\[|\.get\(|,? )\\?["'])$/i.test(before);
}

/** As in `kubectl annotate pod web owner=a`, or `owner-`. The command may begin on an earlier line. */
function isArgumentOfAnnotate(before: string, after: string, above: string): boolean {
  if (!/^["']?[=-]/.test(after)) return false;
  let command = before;
  for (const line of linesUpward(above)) {
    if (!line.endsWith('\\')) break;
    command = line + command;
  }
  return /\sannotate\s/.test(command);
}

/** The name of the map that a key is in. It is before the open brace on the key's line, or on a line that is indented less. */
function nameOfEnclosingMap(before: string, above: string): string {
  const withoutClosedMaps = before.replace(/\{[^{}]*\}/g, '');
  const brace = withoutClosedMaps.lastIndexOf('{');
  // CUE needs no braces: `metadata: annotations: owner: "a"`.
  const nameOnLine = lastNameIn(
    brace < 0 && /:\s+["']?$/.test(before) ? before : withoutClosedMaps.slice(0, brace + 1),
  );
  if (nameOnLine) return nameOnLine;

  let indent = indentOf(before);
  for (const line of linesUpward(above)) {
    if (indent === 0) break;
    if (line === '' || indentOf(line) >= indent || /^\s*(?:#|\/\/|\{\{)/.test(line)) continue;
    const name = lastNameIn(line.slice(0, MAX_LINE_CONTEXT));
    // A map with no name, such as an argument of `merge(`, belongs to the line that is around it.
    if (name || /\w/.test(line)) return name;
    indent = indentOf(line);
  }
  return '';
}

/** The last name that gets a value, as in `annotations = merge(`, or a function such as `withAnnotations(`. */
function lastNameIn(line: string): string {
  const names = line.matchAll(/(?<![\w-])([\w-]+)(?:\\?["']?\s*\+?[:=]|(?<=(?:annotations|labels)\w*)\()/gi);
  return [...names].at(-1)?.[1] ?? '';
}

function indentOf(line: string): number {
  return line.search(/[^\s-]|$/);
}

/** The lines of a text that ends with a line break, from the last to the first. Most callers stop after a few. */
function* linesUpward(text: string): Generator<string> {
  for (let end = text.length - 1; end > 0; ) {
    const start = text.lastIndexOf('\n', end - 1) + 1;
    yield text.slice(start, end).trimEnd();
    end = start - 1;
  }
}

/** In code, a value without quotes is a variable, and a string may be part of an expression. Those values are unknown. */
function knownValues(key: string, after: string): string[] {
  const literal = /^["']?\s*[:=]\s*(["'])([^"'\\$%{]*)\1\s*(?:$|[,;})#]|\/\/)/.exec(after);
  if (literal) return [literal[2] as string];
  // Only YAML and a command line can have a key with a domain that is not in quotes.
  return !isPlainWord(key) && /^(?:=|: )[^$%<`|]*$/.test(after) ? possibleValues(after) : [];
}
