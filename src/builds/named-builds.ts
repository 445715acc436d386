import { existsSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { readKustomizationsIn } from '../manifests/kustomize/kustomization-graph.ts';
import { diagnostic, FatalDiagnostics } from '../model/diagnostics/diagnostic.ts';
import { quoteForShell } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';
import type { Build, BuildContext, BuildOutput, CommandBuild, KustomizeBuild } from './build.ts';
import { withoutPasswords } from './command-passwords.ts';
import { rootBuildsBelow } from './kustomizations.ts';
import { runBuilds } from './run-builds.ts';

/** The values of `-k`, `-R` and `--build`. */
export interface BuildFlags {
  folders: string[];
  recursive: boolean;
  commands: string[];
}

export interface NamedBuilds {
  builds: Build[];
  /** The folders that `-R` did not search. */
  skippedCaches: string[];
}

/** The builds that a command line names. A folder is built once, even if several paths lead to it. */
export async function findNamedBuilds({ folders, recursive, commands }: BuildFlags): Promise<NamedBuilds> {
  const skippedCaches = new Set<string>();
  const byRealFolder = new Map<string, KustomizeBuild>();
  for (const given of folders) {
    const realFolder = checkFolder(given);
    const found = recursive
      ? (await rootBuildsBelow(given, skippedCaches)).map(({ kustomization }) => kustomization)
      : (await readKustomizationsIn([realFolder])).slice(0, 1);
    if (found.length === 0) throw noKustomizationError(given, recursive);
    for (const kustomization of found.filter(({ folder }) => !byRealFolder.has(folder))) {
      const name = path.join(given, path.relative(realFolder, kustomization.folder) || '.').replace(/(?<=.)[\\/]$/, '');
      byRealFolder.set(kustomization.folder, { is: 'kustomization', name, kustomization });
    }
  }
  return { builds: [...byRealFolder.values(), ...commandBuilds(commands)], skippedCaches: [...skippedCaches] };
}

/** Runs the builds in the repository itself. If one of them fails, the run ends. */
export async function runNamedBuilds(builds: Build[], context: BuildContext): Promise<BuildOutput[]> {
  const results = await runBuilds(builds, context.repositoryRoot, context);
  const errors = results.flatMap((result) => (result.is === 'failed' ? diagnostic('error', result.reason) : []));
  if (errors.length > 0) throw new FatalDiagnostics(errors);
  return results.filter((result) => result.is === 'built');
}

/** Returns the real path. */
function checkFolder(given: string): string {
  if (!existsSync(given)) {
    if (!/:\/\/|^git@|^github\.com\//.test(given)) throw new UsageError(`cannot read ${given}: no such folder`);
    throw new UsageError('-k takes a folder, and does not fetch URLs', "Use --build 'kubectl kustomize URL'.");
  }
  if (statSync(given).isDirectory()) return realpathSync.native(given);
  throw new UsageError(
    `-k takes a folder, and ${given} is a file`,
    `For the kustomization beside it, use -k ${quoteForShell(path.dirname(given))}. For a manifest, use -f.`,
  );
}

function noKustomizationError(folder: string, recursive: boolean): UsageError {
  return recursive
    ? new UsageError(`there is no kustomization to build in ${folder} or below it`, 'For plain manifests, use -f.')
    : new UsageError(`${folder} has no kustomization.yaml`, 'To build the kustomizations below it, add -R.');
}

/** Two commands may differ only in a password. The second name then ends in ` #2`. */
function commandBuilds(commands: string[]): CommandBuild[] {
  const names = commands.map((command) => withoutPasswords(command));
  return commands.map((command, index) => {
    const number = names.slice(0, index + 1).filter((name) => name === names[index]).length;
    return { is: 'command', name: `${names[index]}${number > 1 ? ` #${number}` : ''}`, command };
  });
}
