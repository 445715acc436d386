import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Notice, UsageError } from '../errors.ts';
import { counted, sampled } from '../wording.ts';
import { parseDocuments, readManifestText, type SourceDocument } from './documents.ts';
import { listFiles, type ManifestFile } from './files.ts';
import { findPatches } from './kustomizations.ts';
import { type Manifest, manifestsIn } from './manifest.ts';
import { mayBeManifest } from './unreadable.ts';

export interface ManifestPaths {
  paths: string[];
  recursive: boolean;
}

export interface ParsedFile {
  path: string;
  text: string;
  /** None for a file that does not parse. */
  documents: { source: SourceDocument; manifests: Manifest[] }[];
}

/** Reads the files that `-f` names, and keeps account of those that it does not. */
export class ManifestReader {
  /** The manifests in folders that cannot be read. */
  readonly problems: Notice[] = [];
  readonly caches: string[];
  readonly #files: ManifestFile[];
  readonly #templates: string[];
  readonly #onText?: (file: ParsedFile) => Promise<void>;
  readonly #foreign: { path: string; cause: string }[] = [];

  constructor({ paths, recursive }: ManifestPaths, onText?: (file: ParsedFile) => Promise<void>) {
    ({ files: this.#files, caches: this.caches, templates: this.#templates } = listFiles(paths, recursive));
    this.#onText = onText;
  }

  /** One file at a time, since syntax trees are large. Throws for a named file that does not parse. */
  async *read(): AsyncGenerator<ParsedFile & ManifestFile> {
    const patches = await findPatches(this.#files);
    for (const [index, file] of this.#files.entries()) {
      const parsed = await this.#parse(file, patches.has(file.realPath));
      if (parsed?.documents.length) await this.#onText?.(parsed);
      if (parsed) yield { ...file, ...parsed };
      // Lets a signal, and the spinner, get a word in.
      if (index % 32 === 0) await nextTurn();
    }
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
    const files = counted(this.#foreign.length, 'template or other file', 'templates or other files');
    const examples = sampled(
      this.#foreign.map(({ path }) => path),
      2,
    );
    const hints = withCauses ? this.#foreign.map(({ cause }) => cause) : [];
    return [{ message: `left alone ${files} that cannot be parsed: ${examples}`, hints }];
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
