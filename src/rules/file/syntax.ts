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
import { UsageError } from '../../util/errors.ts';
import { type FileLocation, placed } from '../rule.ts';

const QUOTE_IT = 'Put the whole value in quotes.';

export interface YamlEntry {
  key: string;
  location: FileLocation;
  value: Node | undefined;
}

/** The YAML of a rules file: its one document, in which every scalar is text and every node has a place. */
export class RulesYaml {
  readonly root: Node | undefined;
  readonly #file: string;
  readonly #text: string;
  readonly #lines = new LineCounter();
  readonly #targets = new Map<Alias, Node>();

  constructor(text: string, file: string) {
    this.#file = file;
    this.#text = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
    const documents = parseAllDocuments(this.#text, {
      schema: 'failsafe',
      lineCounter: this.#lines,
      prettyErrors: false,
      uniqueKeys: false,
    });
    for (const document of documents) this.#check(document);
    const [first, second] = documents.filter(({ contents }) => !isNothing(contents));
    if (second) {
      throw this.#refusalAt(second.range[0], 'a second YAML document begins', 'Put all rules in one list.');
    }
    this.root = first?.contents ?? undefined;
  }

  placeOf(node: Node): FileLocation {
    return this.#placeAt(node.range?.[0] ?? 0);
  }

  /** The node, or what its alias stands for. Nothing, where no value was typed. */
  resolve(node: unknown): Node | undefined {
    const target = isAlias(node) ? this.#targets.get(node) : (node as Node);
    return isNothing(target) ? undefined : target;
  }

  /** What was typed for a node. */
  sourceOf({ range }: Node): string {
    return this.#text.slice(range?.[0], range?.[1]);
  }

  entriesOf(map: YAMLMap, repeatHint = 'Keep one of them.'): YamlEntry[] {
    const lines = new Map<string, number>();
    return map.items.map((pair) => {
      const node = this.resolve(pair.key);
      const location = this.placeOf((pair.key as Node | null) ?? map);
      if (!isScalar(node)) throw refusal(location, 'a key is missing, or is not text', QUOTE_IT);
      const key = String(node.value);
      if (lines.has(key)) throw refusal(location, `${quoted(key)} is repeated from line ${lines.get(key)}`, repeatHint);
      lines.set(key, location.line);
      return { key, location, value: this.resolve(pair.value) };
    });
  }

  #check(document: Document.Parsed): void {
    const isTag = ({ code }: YAMLError) => code === 'TAG_RESOLVE_FAILED';
    const [problem] = [...document.errors, ...document.warnings.filter(isTag)].sort((a, b) => a.pos[0] - b.pos[0]);
    if (problem) throw this.#refusalAt(problem.pos[0], ...this.#explain(problem));

    const anchors = new Map<string, Node>();
    visit(document, {
      Node: (_, node) => {
        const start = node.range?.[0] ?? 0;
        if (node.tag === '!') throw this.#refusalAt(start, 'YAML takes an unquoted ! for a tag', QUOTE_IT);
        if (node.anchor) anchors.set(node.anchor, node);
        if (!isAlias(node)) return;
        const target = anchors.get(node.source);
        if (target) this.#targets.set(node, target);
        else throw this.#refusalAt(start, `YAML takes ${quoted(`*${node.source}`)} for an unknown alias`, QUOTE_IT);
      },
    });
  }

  #explain({ code, message, pos: [start, end] }: YAMLError): [string, string] {
    const typed = this.#text.slice(start, end);
    if (typed.startsWith('!')) {
      return [`YAML takes the unquoted ${quoted(typed)} for a tag`, "Put the whole value in quotes, as in '!owner'."];
    }
    if (code === 'BAD_ALIAS' && typed.startsWith('*')) return ['YAML takes an unquoted * for an alias', QUOTE_IT];
    if (code === 'BAD_SCALAR_START') return [`an unquoted value cannot begin with ${typed.charAt(0)}`, QUOTE_IT];
    if (code === 'TAB_AS_INDENT') return ['YAML cannot be indented with tabs', 'Use spaces.'];
    if (code === 'BAD_DQ_ESCAPE') {
      return ['a backslash in double quotes begins an escape', 'Use single quotes, or double the backslash.'];
    }
    return [
      `not valid YAML: ${message.replace(/: ".*/s, '').slice(0, 200)}`,
      'Check the indentation, and quote a value that holds ": " or begins with a sign such as { or [.',
    ];
  }

  #placeAt(offset: number): FileLocation {
    return { file: this.#file, line: this.#lines.linePos(offset).line };
  }

  #refusalAt(offset: number, message: string, hint: string): UsageError {
    return refusal(this.#placeAt(offset), message, hint);
  }
}

export function refusal(location: FileLocation, message: string, ...hints: (string | undefined)[]): UsageError {
  return new UsageError(placed(location, message), ...hints);
}

function isNothing(node: unknown): boolean {
  return !node || (isScalar(node) && node.type === 'PLAIN' && !node.value);
}
