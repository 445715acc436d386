import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { readTextUnlessBinary } from '../../io/read-text.ts';
import { type Diagnostic, errorDiagnostic, warning } from '../../model/diagnostics/diagnostic.ts';
import { UsageError } from '../../util/errors.ts';
import { type Kustomization, readKustomizations } from '../kustomize/kustomization-graph.ts';
import { filesListedBy } from '../kustomize/listed-files.ts';
import { annotationMapsIn } from '../nested/annotation-maps.ts';
import { MAX_FILE_MEBIBYTES, parseDocuments, readManifestText, type SourceDocument } from './documents.ts';
import { isManifestByName, isRegularFile, isTemplateByName, type ListedFile, listFiles } from './files.ts';
import { type Manifest, manifestsIn } from './manifest.ts';
import type { RelatedFile } from './related-files.ts';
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
  /** Whether a file of any name is a manifest if a kustomization lists it. kubectl's `-f` does not read such files. */
  followsKustomizations?: boolean;
  /** The kustomizations around the files, if they have been read already. */
  kustomizations?: Kustomization[];
}

export interface ParsedFile {
  path: string;
  text: string;
  /** True if the command line names the file itself, and not only its folder. */
  isNamed?: boolean;
  /** True for a file such as Terraform code, a script or a manual. Only the ASCII characters of its `text` are exact. */
  isOtherText?: boolean;
  /** The file's documents, each with its manifests. Empty for a file that does not parse. */
  documents: { source: SourceDocument; manifests: Manifest[] }[];
}

/** `isUnreadable` is true for a file that may hold objects, but that cannot be read or parsed. */
export type ReadFile = ParsedFile & ListedFile & { isUnreadable?: boolean };

/** Reads the files that `-f` names, and collects diagnostics about those that it cannot read. */
export class ManifestReader {
  readonly diagnostics: Diagnostic[] = [];
  readonly skippedCacheFolders: string[];
  readonly files: ListedFile[];
  /** After `read`: whether one of the files is a kustomization, or is listed by one. */
  isKustomizeTree = false;
  readonly #options: ManifestReadOptions;
  /** The files that `read` has passed by, because they are not YAML or JSON. */
  readonly #otherFiles: string[] = [];
  #kustomizations?: Kustomization[];

  constructor(options: ManifestReadOptions) {
    const { files, caches } = listFiles(options.paths, options.recursive, options.isCheck);
    this.skippedCacheFolders = caches;
    this.#options = options;
    this.files = files;
    this.#kustomizations = options.kustomizations;
  }

  async kustomizations(): Promise<Kustomization[]> {
    this.#kustomizations ??= await readKustomizations(this.files.filter(isManifestByName));
    return this.#kustomizations;
  }

  /** Yields one file at a time, to save memory. Throws if a file that the command line names does not parse. */
  async *read(): AsyncGenerator<ReadFile> {
    const kustomizations = await this.kustomizations();
    const { yaml, patches } = await filesListedBy(kustomizations);
    const alreadyRead = new Map(kustomizations.map(({ file }) => [file.path, file]));
    const files: ListedFile[] = [];
    for (const file of this.files) {
      if (isManifestByName(file) || (this.#options.followsKustomizations && yaml.has(file.realPath))) files.push(file);
      else this.#otherFiles.push(file.path);
    }
    this.isKustomizeTree = files.some(({ realPath }) => yaml.has(realPath) || alreadyRead.has(realPath));

    const withoutManifests: string[] = [];
    for (const [index, file] of files.entries()) {
      const parsed = await this.#readAndParseFile(file, patches.has(file.realPath), alreadyRead.get(file.realPath));
      if (this.#options.isCheck && !this.#hasManifest(parsed)) withoutManifests.push(file.path);
      yield parsed;
      // Files are read synchronously, so pause to let the signal handlers and the spinner run.
      if (index % 32 === 0) await yieldToEventLoop();
    }
    this.#reportEmptyInput(files, withoutManifests);
  }

  /** After `read`, yields the other text files in the folders, such as `_helpers.tpl` and `main.tf`. */
  async *readOtherFiles(): AsyncGenerator<ParsedFile> {
    for (const [index, path] of this.#otherFiles.entries()) {
      const isOtherText = !isTemplateByName(path);
      let text: string | undefined;
      try {
        text = isOtherText ? readTextUnlessBinary(path, MAX_FILE_MEBIBYTES) : await readManifestText(path);
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        this.#warnOfFile(isOtherText ? 'text-file-not-searched' : 'unparsed-file', path, error);
      }
      if (text) yield { path, text, isOtherText, documents: [] };
      if (index % 32 === 0) await yieldToEventLoop();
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
  #reportEmptyInput(files: ListedFile[], withoutManifests: string[]): void {
    const pipes = files.filter(({ path, isNamed }) => isNamed && !isRegularFile(path)).map(({ path }) => path);
    const paths =
      withoutManifests.length === files.length
        ? this.#options.paths
        : pipes.filter((path) => withoutManifests.includes(path));
    if (paths.length > 0) this.diagnostics.push(errorDiagnostic('no-manifest-read', { paths }));
  }

  async #readAndParseFile(
    { path, isNamed, realPath }: ListedFile,
    isPatch: boolean,
    alreadyRead?: RelatedFile,
  ): Promise<ReadFile> {
    let text: string | undefined;
    try {
      // A file that did not parse is read again, to get the error.
      const known = alreadyRead?.documents.length ? alreadyRead : undefined;
      text = known?.text ?? (await readManifestText(path));
      const parsed = known?.documents ?? parseDocuments(text, path === '-' ? 'standard input' : path);
      const documents = parsed.map((document) => {
        const source = { isPatch, ...document };
        return { source, manifests: manifestsIn(source) };
      });
      return { path, isNamed, realPath, text, documents };
    } catch (error) {
      if (isNamed || !(error instanceof UsageError)) throw error;
      const isUnreadable = await mayBeManifest(path, text, error);
      if (isUnreadable) {
        const details = { cause: error.message, causeHints: error.hints };
        const locations = [error.location ?? { file: path }];
        this.diagnostics.push(errorDiagnostic('unreadable-manifest', details, { locations }));
      } else this.#warnOfFile('unparsed-file', path, error);
      return { path, isNamed, realPath, text: text ?? '', documents: [], isUnreadable };
    }
  }

  #warnOfFile(
    code: 'unparsed-file' | 'text-file-not-searched',
    file: string,
    { message, location = { file } }: UsageError,
  ): void {
    this.diagnostics.push(warning(code, { cause: message }, { locations: [location] }));
  }
}
