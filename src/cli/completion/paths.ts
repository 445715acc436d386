import { readdirSync } from 'node:fs';

/** The files and folders beside a path that is typed in part. Hidden ones come only after a dot. */
export function pathsLike(typed: string): string[] {
  const folder = typed.replace(/[^/]*$/, '');
  return readdirSync(folder || '.', { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') || typed.startsWith(`${folder}.`))
    .map((entry) => folder + entry.name + (entry.isDirectory() ? '/' : ''));
}
