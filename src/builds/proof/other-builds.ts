import path from 'node:path';
import type { Build, KustomizeBuild } from '../build.ts';
import { rootBuildsBelow } from '../kustomizations.ts';
import { displayPath } from '../repository.ts';

/** The root kustomizations of the repository that the command line does not name. They must build as before. */
export async function otherRootBuilds(named: Build[], repositoryRoot: string): Promise<KustomizeBuild[]> {
  const folders = new Set(named.flatMap(foldersBuiltBy));
  const roots = await rootBuildsBelow(repositoryRoot);
  return roots.filter(({ kustomization }) => !folders.has(displayPath(kustomization.folder)));
}

/** A command such as `kustomize build overlays/prod` names a kustomization too. */
function foldersBuiltBy(build: Build): string[] {
  if (build.is === 'kustomization') return [displayPath(build.kustomization.folder)];
  if (!build.command.includes('kustomize')) return [];
  const words = build.command.split(/[\s'"=;|&()]+/).filter(Boolean);
  const hasNoFolder = /kustomize(\s+build)?(\s+-\S+)*\s*($|\|)/.test(build.command) && !words.includes('cd');
  return [...words, ...(hasNoFolder ? ['.'] : [])].map((word) => displayPath(path.resolve(word)));
}
