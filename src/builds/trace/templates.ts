import path from 'node:path';
import { isChart } from '../../manifests/helm/values-location.ts';
import { folderAndParents } from '../../manifests/read/files.ts';
import type { RelatedFile } from '../../manifests/read/related-files.ts';
import { type FieldKey, isInMetadata } from '../../model/field.ts';
import { specPath } from '../../model/spec.ts';
import type { SourceLine } from './layer.ts';
import { type Mark, markerKey, newMarkId } from './markers.ts';

/** The `templates` folder of the chart, if the file is in one. A template is not YAML, so it is read line by line. */
export function templatesFolderOf(file: string): string | undefined {
  return folderAndParents(path.dirname(file)).find(
    (folder) => path.basename(folder) === 'templates' && isChart(path.dirname(folder)),
  );
}

/** One mark for each object that the template writes. */
export function marksOfHelmTemplate(file: RelatedFile): Mark[] {
  return file.text
    .split('\n')
    .flatMap((text, index) => (text.startsWith('kind:') ? { id: newMarkId(), file, templateLine: index + 1 } : []));
}

export function markHelmTemplate({ text }: RelatedFile, marks: Mark[]): string {
  const lines = text.split('\n');
  for (const { id, templateLine = 1 } of marks) {
    lines[templateLine - 1] = `${markerKey(id)}: ${id}\n${lines[templateLine - 1]}`;
  }
  return lines.join('\n');
}

/** The line where a key is typed: in the object's template, or in only one place among the chart's named templates. */
export function lineOfKeyInTemplate(mark: Mark, fieldKey: FieldKey, helpers: RelatedFile[]): SourceLine | undefined {
  const name = fieldKey.field === 'spec' ? specPath(fieldKey.key).at(-1) : fieldKey.key;
  const hasKey = ({ text }: TemplateLine) => text.replace(/["']/g, '').trimStart().startsWith(`${name}:`);
  const lines = linesOfObject(mark);
  const mapName = fieldKey.field.toLowerCase().endsWith('labels') ? /^\s*labels:/ : /^\s*\w*[aA]nnotations:/;
  const specStart = lines.findIndex(({ text }) => text.startsWith('spec:'));
  const [metadata, spec] = specStart < 0 ? [lines, []] : [lines.slice(0, specStart), lines.slice(specStart)];
  const section = isInMetadata(fieldKey.field) ? metadata : spec;
  const mapStart = fieldKey.field === 'spec' ? 0 : section.findIndex(({ text }) => mapName.test(text));
  const inHelpers = fieldKey.field === 'spec' ? [] : helpers.flatMap(linesOf).filter(hasKey);
  const found =
    section.slice(Math.max(mapStart, 0)).find(hasKey) ?? (inHelpers.length === 1 ? inHelpers[0] : undefined);
  return found && { file: found.file, line: found.line };
}

export function lineOfTemplate(mark: Mark): SourceLine {
  const metadata = linesOfObject(mark).find(({ text }) => text.startsWith('metadata:'));
  return { file: mark.file.path, line: metadata?.line ?? mark.templateLine ?? 1 };
}

type TemplateLine = SourceLine & { text: string };

function linesOf(file: RelatedFile): TemplateLine[] {
  return file.text.split('\n').map((text, index) => ({ file: file.path, line: index + 1, text }));
}

function linesOfObject({ file, templateLine = 1 }: Mark): TemplateLine[] {
  const lines = linesOf(file);
  const separators = lines.filter(({ text }) => text.startsWith('---')).map(({ line }) => line);
  return lines.slice(
    separators.findLast((line) => line < templateLine) ?? 0,
    separators.find((line) => line > templateLine),
  );
}
