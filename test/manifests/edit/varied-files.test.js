import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseAllDocuments, visit } from 'yaml';
import { editorOf } from '../../support/manifests.js';
import { variedYaml } from '../../support/varied-yaml.js';

const files = fc
  .noBias(fc.infiniteStream(fc.nat(9999)))
  .map((numbers) => variedYaml(() => numbers.next().value / 10_000));
const RUNS = { numRuns: Number(process.env.TEST_RUNS ?? 60), endOnFailure: true };

const isOld = (key) => key.startsWith('old.io/');
const newKey = (key) => key.replace('old.io/', 'new.io/');
const isMap = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

/** A scalar that is not a string stands for itself, as it is typed. So `9090` is read as `=9090`. */
const asText = (value) => value?.replace(/^=/, '') ?? null;

/**
 * Each edit, and what it should do to one entry. `isOwn` is true for an object's own annotations, which hold strings.
 * An entry with the value `null` deletes a key, and never gets a value.
 */
const EDITS = {
  '--match old.io/* --remove old.io/*': (key, value) => (isOld(key) ? [] : [[key, value]]),
  '--match old.io/* --rename old.io/*=new.io/*': (key, value, isOwn) => [
    isOld(key) ? [newKey(key), isOwn ? asText(value) : value] : [key, value],
  ],
  '--match old.io/* --copy old.io/*=new.io/*': (key, value) => [
    [key, value],
    ...(isOld(key) ? [[newKey(key), asText(value)]] : []),
  ],
  '--match old.io/a --set old.io/a=on': (key, value) => [[key, key === 'old.io/a' && value !== null ? 'on' : value]],
  '--match old.io/a --set added=a,b': (key, value) => [
    [key, value],
    ...(key === 'old.io/a' && value !== null ? [['added', 'a,b']] : []),
  ],
  '--match old.io/b --replace old.io/b=/^/x-/': (key, value) => [
    [key, key === 'old.io/b' && value !== null ? `x-${asText(value)}` : value],
  ],
};

/** Reads with another parser than the product does. YAML in strings is read too, and a patch is trimmed as kustomize trims it. */
function read(text, isInString = false) {
  return parseAllDocuments(text, { version: '1.1' }).map((document) => {
    expect(document.errors).toEqual([]);
    visit(document, {
      Scalar(position, node) {
        if (position !== 'key' && node.value !== null && typeof node.value !== 'string') node.value = `=${node.source}`;
        // Go's parsers give a block no final line break if the text has none.
        if (isInString && node.type.startsWith('BLOCK') && node.range[1] >= text.length && !text.endsWith('\n')) {
          node.value = node.value.replace(/\n$/, '');
        }
      },
    });
    return JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: -1 })), (key, value) => {
      if (key === 'x-common') return undefined;
      return key === 'patch' || key === 'values'
        ? { inString: read(key === 'patch' ? value.trimEnd() : value, true) }
        : value;
    });
  });
}

/** The value that a document should have. Each edited place is listed in the order of the file, and is left as it is if `isRefused` says so. */
function expectedValue(value, path, context) {
  const { edit, nested, isRefused } = context;
  if (Array.isArray(value)) {
    return value.flatMap((item, index) => {
      const [, prefix, key] = /^(\/metadata\/annotations\/)(.*)/.exec(item.path) ?? [];
      if (!prefix || !nested || isRefused([...path, index])) {
        const expected = expectedValue(item, [...path, index], context);
        // A patch that loses its last operation is removed.
        return expected.patch?.inString[0]?.length === 0 ? [] : [expected];
      }
      return edit(key.replace('~1', '/'), item.value ?? null, false).map(([name, newValue]) => ({
        op: name === 'added' ? 'add' : item.op,
        path: prefix + name.replace('/', '~1'),
        ...(newValue !== null && { value: newValue }),
      }));
    });
  }
  if (!isMap(value)) return value;
  const isOwn = /^\d+(,items,\d+)?,metadata,annotations$/.test(path.join());
  if (/nnotations$/.test(path.at(-1)) && (nested || isOwn)) {
    if (isRefused(path)) return value;
    // In an object that is not a patch, a null is an empty string.
    return Object.fromEntries(
      Object.entries(value).flatMap(([key, text]) => edit(key, text ?? (isOwn ? '' : null), isOwn)),
    );
  }
  const entries = Object.entries(value).map(([key, child]) => [key, expectedValue(child, [...path, key], context)]);
  const isEmptied = ([key, child]) =>
    key === 'annotations' && isMap(child) && Object.keys(child).length === 0 && Object.keys(value[key]).length > 0;
  return Object.fromEntries(
    path.at(-1) === 'metadata' && entries.length > 1 ? entries.filter((entry) => !isEmptied(entry)) : entries,
  );
}

/** The lines of a file that no edit has a reason to touch: those outside the old keys, aliases, and the lines that open a map. */
function untouchedLines(text) {
  const isTouched =
    /old\.io|nnotations|x-common|\*|: "(api|pod|\[|-|#|\\n)|\bop\b|"?value"?:|^\s*(?:[[\]{}],?)?\s*$|^\s*(one|two|plain value)\s*$/;
  return linesOf(text).filter((line) => !isTouched.test(line));
}

/** An entry may gain or lose its comma, and Helm values need a final line break if a block comes to end them. */
function linesOf(text) {
  return text.split(/\r?\n/).map((line) => line.replace(/,( #|$)/, '$1').replace('values: |-', 'values: |'));
}

function firstMissingLine(part, whole) {
  let next = 0;
  for (const line of whole) if (line === part[next]) next++;
  return part.slice(next, next + 1);
}

const comments = (text, kind) => text.match(new RegExp(`# ${kind} \\d+`, 'g')) ?? [];
const patchCount = (text) => text.split('patch: ').length;
const commands = Object.keys(EDITS).flatMap((command) => [command, `--nested ${command}`]);

test.for(commands)('%s makes exactly the intended change in varied files', { timeout: 600_000 }, async (command) => {
  const editFile = await editorOf(command);
  const nested = command.startsWith('--nested');
  const edit = EDITS[command.replace('--nested ', '')];
  let refusedFiles = 0;
  const property = fc.property(files, (before) => {
    const { text, failures, refusedPaths } = editFile(before);
    const isRefused = (path) => refusedPaths.includes(path.filter((key) => key !== 'inString').join());
    expect(read(text), text).toEqual(expectedValue(read(before), [], { edit, nested, isRefused }));

    const hasLostPatch = patchCount(text) < patchCount(before);
    const keptLines = untouchedLines(before).filter((line) => !hasLostPatch || !/patch|target|# above/.test(line));
    expect(firstMissingLine(keptLines, linesOf(text)), text).toEqual([]);
    if (!hasLostPatch) expect(comments(text, 'above'), text).toEqual(comments(before, 'above'));
    if (!/--remove/.test(command) && !before.includes('<<')) {
      expect(comments(text, 'note'), text).toEqual(expect.arrayContaining(comments(before, 'note')));
    }
    expect(text, 'line endings').not.toMatch(before.includes('\r\n') ? /(?<!\r)\n/ : /\r/);

    // The only true reason to refuse: the edit would reach an alias that must not change.
    for (const { code, details } of failures) {
      expect({ code, through: details.through }).toEqual({ code: 'yaml-value-shared', through: 'anchor' });
      expect(before).toMatch(new RegExp(`\\*${details.anchor}\\b`));
    }
    if (failures.length > 0) refusedFiles++;
  });
  fc.assert(property, RUNS);
  expect(refusedFiles / RUNS.numRuns).toBeLessThan(0.12);
});

test.for(['', '--nested '])(
  '%s--copy and then --rename leave the text that one --rename leaves',
  { timeout: 600_000 },
  async (mode) => {
    const [copy, rename] = await Promise.all(
      ['copy', 'rename'].map((name) => editorOf(`${mode}--match old.io/* --${name} old.io/*=new.io/*`)),
    );
    const property = fc.property(files, (before) => {
      const [copied, renamed] = [copy(before), rename(before)];
      fc.pre(copied.failures.length + renamed.failures.length === 0);
      expect(rename(copied.text).text).toBe(renamed.text);
    });
    fc.assert(property, RUNS);
  },
);
