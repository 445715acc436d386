import { setImmediate as nextTurn } from 'node:timers/promises';
import { countWithNoun, listFirstFew } from '../../text/wording.ts';
import { type Notice, UsageError } from '../../util/errors.ts';
import { annotationMapsIn } from '../nested/maps.ts';
import { parseDocuments, readManifestText, type SourceDocument } from './documents.ts';
import { isRegularFile, listFiles, type ManifestFile } from './files.ts';
import { findPatches } from './kustomizations.ts';
import { type Manifest, manifestsIn } from './manifest.ts';
import { mayBeManifest } from './unreadable.ts';

export interface ManifestPaths {
  paths: string[];
  recursive: boolean;
}

export interface ReadOptions extends ManifestPaths {
  /** Whether it is a problem to find no manifest. A broken build must not pass a check. */
  isCheck?: boolean;
  /** Whether an annotation map outside any object, as in Helm values, counts as a manifest. */
  nested?: boolean;
}

export interface ParsedFile {
  path: string;
  text: string;
  /** None for a file that does not parse. */
  documents: { source: SourceDocument; manifests: Manifest[] }[];
}

/** Reads the files that `-f` names, and keeps account of those that it does not. */
export class ManifestReader {
  /** The manifests in folders that cannot be read and, in a check, the input that held no manifest. */
  readonly problems: Notice[] = [];
  readonly caches: string[];
  readonly #options: ReadOptions;
  readonly #files: ManifestFile[];
  readonly #templates: string[];
  readonly #onText?: (file: ParsedFile) => Promise<void>;
  readonly #foreign: { path: string; cause: string }[] = [];

  constructor(options: ReadOptions, onText?: (file: ParsedFile) => Promise<void>) {
    const { paths, recursive, isCheck } = options;
    this.#options = options;
    ({ files: this.#files, caches: this.caches, templates: this.#templates } = listFiles(paths, recursive, isCheck));
    this.#onText = onText;
  }

  /** One file at a time, since syntax trees are large. Throws for a named file that does not parse. */
  async *read(): AsyncGenerator<ParsedFile & ManifestFile> {
    const patches = await findPatches(this.#files);
    const withoutManifests: string[] = [];
    for (const [index, file] of this.#files.entries()) {
      const parsed = await this.#parse(file, patches.has(file.realPath));
      if (this.#options.isCheck && !this.#holdsManifest(parsed)) withoutManifests.push(file.path);
      if (parsed?.documents.length) await this.#onText?.(parsed);
      if (parsed) yield { ...file, ...parsed };
      // Lets a signal, and the spinner, get a word in.
      if (index % 32 === 0) await nextTurn();
    }
    this.#reportEmptyInput(withoutManifests);
  }

  /** Shows `onText` the templates that are not named like manifests. */
  async readTemplates(): Promise<void> {
    for (const path of this.#templates) {
      const text = await readManifestText(path).catch((error) => {
        if (!(error instanceof UsageError)) throw error;
        this.#foreign.push({ path, cause: error.message });
      });
      if (text) await this.#onText?.({ path, text, documents: [] });
    }
  }

  /** One for all the templates and other tools' files that do not parse. */
  warnings(withCauses: boolean): Notice[] {
    if (this.#foreign.length === 0) return [];
    const files = countWithNoun(this.#foreign.length, 'template or other file', 'templates or other files');
    const examples = listFirstFew(
      this.#foreign.map(({ path }) => path),
      2,
    );
    const hints = withCauses ? this.#foreign.map(({ cause }) => cause) : [];
    return [{ message: `left alone ${files} that cannot be parsed: ${examples}`, hints }];
  }

  #holdsManifest(file: ParsedFile | undefined): boolean {
    return (file?.documents ?? []).some(
      ({ source, manifests }) => manifests.length > 0 || (this.#options.nested && annotationMapsIn(source).length > 0),
    );
  }

  /** A repository has many files that are not manifests. A pipe is a build's output, so each pipe must hold one. */
  #reportEmptyInput(withoutManifests: string[]): void {
    const pipes = this.#files.filter(({ path, direct }) => direct && !isRegularFile(path)).map(({ path }) => path);
    const empty =
      withoutManifests.length === this.#files.length
        ? this.#options.paths
        : pipes.filter((path) => withoutManifests.includes(path));
    if (empty.length === 0) return;
    const places = empty.map((path) => (path === '-' ? 'standard input' : path));
    this.problems.push({
      message: `the check read no manifest from ${listFirstFew(places, 5)}`,
      hints: ['Check the path, and that the command which builds the manifests succeeded.'],
    });
  }

  async #parse({ path, direct }: ManifestFile, isPatch: boolean): Promise<ParsedFile | undefined> {
    let text: string | undefined;
    try {
      text = await readManifestText(path);
      const sources = parseDocuments(text, path === '-' ? 'standard input' : path).map((one) => ({ ...one, isPatch }));
      return { path, text, documents: sources.map((source) => ({ source, manifests: manifestsIn(source) })) };
    } catch (error) {
      if (direct || !(error instanceof UsageError)) throw error;
      if (text) await this.#onText?.({ path, text, documents: [] });
      if (await mayBeManifest(path, text)) {
        this.problems.push({ message: error.message, hints: ['Its objects were not searched.', ...error.hints] });
        return undefined;
      }
      this.#foreign.push({ path, cause: error.message });
      return { path, text: '', documents: [] };
    }
  }
}
