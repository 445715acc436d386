import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { KUSTOMIZATION_NAMES } from '../../manifests/kustomize/file-names.ts';
import { readKustomizationsIn } from '../../manifests/kustomize/kustomization-graph.ts';
import { filesListedBy } from '../../manifests/kustomize/listed-files.ts';
import { isRegularFile } from '../../manifests/read/files.ts';
import { groupBy } from '../../util/group-by.ts';
import type { Build } from '../build.ts';
import { filesBelow } from '../copy-repository.ts';
import { kustomizationsReadBy } from '../kustomizations.ts';
import { isInFolder } from '../repository.ts';
import type { FileRole } from './source-documents.ts';
import { templatesFolderOf } from './templates.ts';

/** The files of the repository that a build may read, by real path. */
export type SourceFiles = Map<string, FileRole>;

/** These describe a chart or a tool's settings. A marker there never reaches an object. */
const NEVER_MARKED = /^(Chart\.yaml|.*\.schema\.json|package(-lock)?\.json)$/;

/**
 * The files of a kustomization are known. A command may read any file: this gives those that its words name, or all of
 * the repository if that may be too little. `hasGaps` says that a trace of the named files left something unexplained.
 */
export async function sourceFilesOf(build: Build, root: string, hasGaps: boolean): Promise<SourceFiles> {
  const files =
    build.is === 'command'
      ? filesOfCommand(namesTooLittle(build.command, hasGaps) ? [root] : pathsNamedBy(build.command), root)
      : [];
  const folders = groupBy(
    files.filter((file) => KUSTOMIZATION_NAMES.includes(path.basename(file))),
    path.dirname,
  );
  const kustomizations =
    build.is === 'command'
      ? await readKustomizationsIn([...folders.keys()], new Set(files))
      : [...kustomizationsReadBy(build.kustomization)];
  const listed = await filesListedBy(kustomizations);
  const roles: [string, FileRole][] = [
    ...[...files, ...listed.yaml].map((file): [string, FileRole] => [file, 'other']),
    ...[...listed.patches].map((file): [string, FileRole] => [file, 'patch']),
    ...kustomizations.map(({ file }): [string, FileRole] => [file.path, 'kustomization']),
  ];
  return new Map(roles.filter(([file]) => isInFolder(root, file)));
}

function namesTooLittle(command: string, hasGaps: boolean): boolean {
  const unquoted = command.replace(/'[^']*'/g, '');
  // The shell makes other words of these, such as the names of files.
  if (/[$`*?[{~]|\bcd\s/.test(unquoted)) return true;
  if (process.platform === 'win32' && /%.+%/.test(command)) return true;
  // Helm by itself reads only the chart and the values that it is given.
  return hasGaps && !/^helm\s[^;|&\n]*$/.test(unquoted);
}

function pathsNamedBy(command: string): string[] {
  const quoted = [...command.matchAll(/"([^"]*)"|'([^']*)'/g)].map(([, double, single]) => double ?? single ?? '');
  const words = [...quoted, ...command.split(/[\s"'`=,;|&<>()]+/)];
  return words.filter((word) => word !== '' && existsSync(word)).map((word) => realpathSync.native(word));
}

function filesOfCommand(paths: string[], root: string): string[] {
  const isSource = (file: string) =>
    /\.(ya?ml|json)$|[\\/]Kustomization$/i.test(file) || (file.endsWith('.tpl') && templatesFolderOf(file));
  return paths
    .filter((named) => isInFolder(root, named))
    .flatMap((named) => (isRegularFile(named) ? named : filesBelow(named, root).filter(isSource)))
    .filter((file) => !NEVER_MARKED.test(path.basename(file)));
}
