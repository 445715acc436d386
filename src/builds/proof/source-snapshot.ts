import { statSync } from 'node:fs';
import { filesAt, isManifestByName, isTemplateByName } from '../../manifests/read/files.ts';
import type { Build } from '../build.ts';
import { filesIncludedBy } from '../kustomizations.ts';

/** Returns the real path of a source file that has changed since the snapshot, if there is one. */
export type FindChangedSource = () => string | undefined;

/** Notes the state of the files that the builds read. For a command, that may be any manifest or template. */
export async function snapshotSources(builds: Build[], repositoryRoot: string): Promise<FindChangedSource> {
  const files = new Set<string>();
  for (const build of builds)
    if (build.is === 'kustomization') for (const file of await filesIncludedBy(build)) files.add(file);
  if (builds.some((build) => build.is === 'command')) {
    for (const file of filesAt(repositoryRoot, true, new Set()))
      if (isManifestByName(file) || isTemplateByName(file.path)) files.add(file.realPath);
  }
  const states = [...files].map((file) => ({ file, state: stateOf(file) }));
  return () => states.find(({ file, state }) => stateOf(file) !== state)?.file;
}

function stateOf(file: string): string {
  const stats = statSync(file, { bigint: true, throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeNs}`;
}
