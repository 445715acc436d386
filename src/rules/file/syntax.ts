import {
  type Alias,
  type Document,
  isAlias,
  isScalar,
  LineCounter,
  type Node,
  parseAllDocuments,
  visit,
  type YAMLError,
  type YAMLMap,
} from 'yaml';
import { quoted } from '../../text/wording.ts';
import { type FileLocation, UsageError } from '../../util/errors.ts';

const QUOTE_VALUE_HINT = 'Put the whole value in quotes.';

/** One key of a map in a rules file, with its value. */
export interface RulesYamlEntry {
  key: string;
  location: FileLocation;
  value: Node | undefined;
}

/** The parsed YAML of a rules file. It must be one document. Every scalar is read as text, and every node has a location. */
export class RulesYaml {
  readonly root: Node | undefined;
  readonly #file: string;
  readonly #text: string;
  readonly #lines = new LineCounter();
  readonly #aliasTargets = new Map<Alias, Node>();

  constructor(text: string, file: string) {
    this.#file = file;
    this.#text = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
    const documents = parseAllDocuments(this.#text, {
      schema: 'failsafe',
      lineCounter: this.#lines,
      prettyErrors: false,
      uniqueKeys: false,
    });
    for (const document of documents) this.#validateAndResolveAliases(document);
    const [first, second] = documents.filter(({ contents }) => !isEmptyNode(contents));
    if (second) {
      throw this.#errorAtOffset(
        second.range[0],
        'a second YAML document begins here, but a rules file can have only one',
        'Put all rules in one list.',
      );
    }
    this.root = first?.contents ?? undefined;
  }

  locationOf(node: Node): FileLocation {
    return this.#locationAtOffset(node.range?.[0] ?? 0);
  }

  /** Returns the node itself or, for an alias, the node that it refers to. Returns nothing if no value was typed. */
  resolve(node: unknown): Node | undefined {
    const target = isAlias(node) ? this.#aliasTargets.get(node) : (node as Node);
    return isEmptyNode(target) ? undefined : target;
  }

  /** The text of a node, exactly as it is in the file. */
  sourceTextOf({ range }: Node): string {
    return this.#text.slice(range?.[0], range?.[1]);
  }

  /** A repeated key is an error, and `repeatHint` is the hint of that error. */
  entriesOf(map: YAMLMap, repeatHint = 'Keep one of them.'): RulesYamlEntry[] {
    const lineByKey = new Map<string, number | undefined>();
    return map.items.map((pair) => {
      const node = this.resolve(pair.key);
      const location = this.locationOf((pair.key as Node | null) ?? map);
      if (!isScalar(node)) throw rulesFileError(location, 'a key is missing, or is not text', QUOTE_VALUE_HINT);
      const key = String(node.value);
      if (lineByKey.has(key))
        throw rulesFileError(
          location,
          `the key ${quoted(key)} is repeated from line ${lineByKey.get(key)}`,
          repeatHint,
        );
      lineByKey.set(key, location.line);
      return { key, location, value: this.resolve(pair.value) };
    });
  }

  #validateAndResolveAliases(document: Document.Parsed): void {
    const isUnknownTag = ({ code }: YAMLError) => code === 'TAG_RESOLVE_FAILED';
    const [problem] = [...document.errors, ...document.warnings.filter(isUnknownTag)].sort(
      (a, b) => a.pos[0] - b.pos[0],
    );
    if (problem) throw this.#errorAtOffset(problem.pos[0], ...this.#describeYamlError(problem));

    const anchors = new Map<string, Node>();
    visit(document, {
      Node: (_, node) => {
        const start = node.range?.[0] ?? 0;
        if (node.tag === '!') throw this.#errorAtOffset(start, 'YAML reads an unquoted ! as a tag', QUOTE_VALUE_HINT);
        if (node.anchor) anchors.set(node.anchor, node);
        if (!isAlias(node)) return;
        const target = anchors.get(node.source);
        if (target) this.#aliasTargets.set(node, target);
        else
          throw this.#errorAtOffset(
            start,
            `YAML reads the unquoted ${quoted(`*${node.source}`)} as an alias, but no anchor has that name`,
            QUOTE_VALUE_HINT,
          );
      },
    });
  }

  #describeYamlError({ code, message, pos: [start, end] }: YAMLError): [message: string, hint: string] {
    const typed = this.#text.slice(start, end);
    if (typed.startsWith('!')) {
      return [`YAML reads the unquoted ${quoted(typed)} as a tag`, "Put the whole value in quotes, as in '!owner'."];
    }
    if (code === 'BAD_ALIAS' && typed.startsWith('*'))
      return ['YAML reads an unquoted * as an alias', QUOTE_VALUE_HINT];
    if (code === 'BAD_SCALAR_START')
      return [`an unquoted value cannot begin with ${typed.charAt(0)}`, QUOTE_VALUE_HINT];
    if (code === 'TAB_AS_INDENT') return ['YAML cannot be indented with tabs', 'Use spaces.'];
    if (code === 'BAD_DQ_ESCAPE') {
      return [
        'a backslash in double quotes begins an escape sequence, and this one is not valid',
        'Use single quotes, or double the backslash.',
      ];
    }
    return [
      `not valid YAML: ${message.replace(/: ".*/s, '').slice(0, 200)}`,
      'Check the indentation, and quote a value that contains ": " or begins with a character such as { or [.',
    ];
  }

  #locationAtOffset(offset: number): FileLocation {
    return { file: this.#file, line: this.#lines.linePos(offset).line };
  }

  #errorAtOffset(offset: number, message: string, hint: string): UsageError {
    return rulesFileError(this.#locationAtOffset(offset), message, hint);
  }
}

export function rulesFileError(location: FileLocation, message: string, ...hints: (string | undefined)[]): UsageError {
  return new UsageError(message, ...hints).at(location);
}

function isEmptyNode(node: unknown): boolean {
  return !node || (isScalar(node) && node.type === 'PLAIN' && !node.value);
}
