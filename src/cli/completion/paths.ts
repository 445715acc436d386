import { readdirSync } from 'node:fs';

/** Lists the folder of a partly typed path. Hidden files are included only if the typed name begins with a dot. */
export function pathCompletions(typedPath: string): string[] {
  const folder = typedPath.replace(/[^/]*$/, '');
  return readdirSync(folder || '.', { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') || typedPath.startsWith(`${folder}.`))
    .map((entry) => folder + entry.name + (entry.isDirectory() ? '/' : ''));
}
