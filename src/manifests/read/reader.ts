import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { type Diagnostic, errorDiagnostic, warning } from '../../model/diagnostics/diagnostic.ts';
import { UsageError } from '../../util/errors.ts';
import { annotationMapsIn } from '../nested/annotation-maps.ts';
import { parseDocuments, readManifestText, type SourceDocument } from './documents.ts';
import { isRegularFile, listManifestFiles, type ManifestFile } from './files.ts';
import { findPatchFiles } from './kustomizations.ts';
import { type Manifest, manifestsIn } from './manifest.ts';
import { mayBeManifest } from './unreadable.ts';

/** The values of `-f` and `-R`. */
export interface ManifestPaths {
  paths: string[];
  recursive: boolean;
}

export interface ManifestReadOptions extends ManifestPaths {
  /** With `--check`, finding no manifest is an error, because a broken build must not pass the check. */
  isCheck?: boolean;
  /** With `--nested`, an annotation map outside any object, as in Helm values, counts as a manifest. */
  nested?: boolean;
}

export interface ParsedFile {
  path: string;
  text: string;
  /** True if the command line names the file itself, and not only its folder. */
  isNamed?: boolean;
  /** The file's documents, each with its manifests. Empty for a file that does not parse. */
  documents: { source: SourceDocument; manifests: Manifest[] }[];
}

/** `isUnreadable` is true for a file that may hold objects, but that cannot be read or parsed. */
export type ReadFile = ParsedFile & ManifestFile & { isUnreadable?: boolean };

/** Reads the files that `-f` names, and collects diagnostics about those that it cannot read. */
export class ManifestReader {
  readonly diagnostics: Diagnostic[] = [];
  readonly skippedCacheFolders: string[];
  readonly #options: ManifestReadOptions;
  readonly #files: ManifestFile[];
  readonly #templates: string[];

  constructor(options: ManifestReadOptions) {
    const { files, caches, templates } = listManifestFiles(options.paths, options.recursive, options.isCheck);
    this.skippedCacheFolders = caches;
    this.#options = options;
    this.#files = files;
    this.#templates = templates;
  }

  /** Yields one file at a time, to save memory. Throws if a file that the command line names does not parse. */
  async *read(): AsyncGenerator<ReadFile> {
    const patchFiles = await findPatchFiles(this.#files);
    const withoutManifests: string[] = [];
    for (const [index, file] of this.#files.entries()) {
      const parsed = await this.#readAndParseFile(file, patchFiles.has(file.realPath));
      if (this.#options.isCheck && !this.#hasManifest(parsed)) withoutManifests.push(file.path);
      yield parsed;
      // Files are read synchronously, so pause to let the signal handlers and the spinner run.
      if (index % 32 === 0) await yieldToEventLoop();
    }
    this.#reportEmptyInput(withoutManifests);
  }

  /** Yields the template files that `read` skips because of their names, such as `_helpers.tpl`. */
  async *readTemplates(): AsyncGenerator<ParsedFile> {
    for (const path of this.#templates) {
      const text = await readManifestText(path).catch((error) => {
        if (!(error instanceof UsageError)) throw error;
        this.#warnOfUnparsedFile(path, error);
      });
      if (text) yield { path, text, documents: [] };
    }
  }

  #hasManifest(file: ParsedFile): boolean {
    return file.documents.some(
      ({ source, manifests }) => manifests.length > 0 || (this.#options.nested && annotationMapsIn(source).length > 0),
    );
  }

  /**
   * A repository has many files that are not manifests, so one manifest among all the files is enough.
   * But a pipe carries the output of a build, so each pipe must have a manifest.
   */
  #reportEmptyInput(withoutManifests: string[]): void {
    const pipes = this.#files.filter(({ path, isNamed }) => isNamed && !isRegularFile(path)).map(({ path }) => path);
    const paths =
      withoutManifests.length === this.#files.length
        ? this.#options.paths
        : pipes.filter((path) => withoutManifests.includes(path));
    if (paths.length > 0) this.diagnostics.push(errorDiagnostic('no-manifest-read', { paths }));
  }

  async #readAndParseFile(file: ManifestFile, isPatch: boolean): Promise<ReadFile> {
    const { path, isNamed } = file;
    let text: string | undefined;
    try {
      text = await readManifestText(path);
      const documents = parseDocuments(text, path === '-' ? 'standard input' : path).map((document) => {
        const source = { ...document, isPatch };
        return { source, manifests: manifestsIn(source) };
      });
      return { ...file, text, documents };
    } catch (error) {
      if (isNamed || !(error instanceof UsageError)) throw error;
      const isUnreadable = await mayBeManifest(path, text);
      if (isUnreadable) {
        const details = { cause: error.message, causeHints: error.hints };
        const locations = [error.location ?? { file: path }];
        this.diagnostics.push(errorDiagnostic('unreadable-manifest', details, { locations }));
      } else this.#warnOfUnparsedFile(path, error);
      return { ...file, text: text ?? '', documents: [], isUnreadable };
    }
  }

  #warnOfUnparsedFile(file: string, { message, location = { file } }: UsageError): void {
    this.diagnostics.push(warning('unparsed-file', { cause: message }, { locations: [location] }));
  }
}
