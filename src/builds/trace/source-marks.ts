import { type RelatedFile, readRelatedFile } from '../../manifests/read/related-files.ts';
import { groupBy } from '../../util/group-by.ts';
import { marksOfMaps, marksOfSpecField } from './map-marks.ts';
import type { Mark } from './markers.ts';
import { rewriteText } from './rewrite-text.ts';
import { marksOfScalars } from './scalar-marks.ts';
import { type FileRole, partsOfFile, type SourcePart } from './source-documents.ts';
import { markHelmTemplate, marksOfHelmTemplate, templatesFolderOf } from './templates.ts';

/** The marks of one source file. Each is made once, so that a map is the same `Layer` in every build. */
export class SourceMarks {
  readonly file: RelatedFile;
  readonly templatesFolder: string | undefined;
  readonly #parts: SourcePart[];
  readonly #made = new Map<string, Mark[]>();

  constructor(file: RelatedFile, role: FileRole) {
    this.file = file;
    this.templatesFolder = role === 'other' ? templatesFolderOf(file.path) : undefined;
    this.#parts = this.templatesFolder ? [] : partsOfFile(file, role);
  }

  static async read(path: string, role: FileRole): Promise<SourceMarks> {
    return new SourceMarks(await readRelatedFile(path), role);
  }

  ofMaps(): Mark[] {
    return this.#once('maps', () =>
      this.templatesFolder ? marksOfHelmTemplate(this.file) : this.#parts.flatMap(marksOfMaps),
    );
  }

  ofSpecField(key: string): Mark[] {
    return this.#once(`spec ${key}`, () => this.#parts.flatMap((part) => marksOfSpecField(part, key)));
  }

  ofScalars(text: string): Mark[] {
    return this.#once(`scalar ${text}`, () => this.#parts.flatMap((part) => marksOfScalars(part, text)));
  }

  #once(name: string, make: () => Mark[]): Mark[] {
    const marks = this.#made.get(name) ?? make();
    this.#made.set(name, marks);
    return marks;
  }
}

/** The text of each file that has one of the marks, by real path. */
export function markedTexts(marks: Iterable<Mark>): Map<string, string> {
  const byFile = [...groupBy(marks, ({ file }) => file)];
  return new Map(
    byFile.map(([file, own]) => {
      const rewrites = own.flatMap(({ rewrite }) => rewrite ?? []);
      const isJson = /\.json$/i.test(file.path);
      return [
        file.path,
        rewrites.length > 0 ? rewriteText(file.documents, rewrites, isJson) : markHelmTemplate(file, own),
      ];
    }),
  );
}
