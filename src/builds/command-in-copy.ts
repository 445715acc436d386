import { pathInCopy } from './repository.ts';

/** A command that names the repository by its absolute path must read the copy at `copyRoot` too. */
export function commandInCopy(
  command: string,
  repositoryRoot: string,
  copyRoot: string,
  platform = process.platform,
): string {
  if (copyRoot === repositoryRoot) return command;
  if (platform !== 'win32') {
    return command.replace(/(?<![\w.~/-])\/[^\s'"`,:;|&<>()]*/g, (word) => pathInCopy(word, repositoryRoot, copyRoot));
  }
  // Windows ignores the case of a path, and takes either slash.
  const rootPattern = repositoryRoot.replace(/[$()*+.?[\]^{|}]|(\\)/g, (sign, slash) =>
    slash ? '[\\\\/]' : `\\${sign}`,
  );
  return command.replace(new RegExp(`(?<!\\w)${rootPattern}(?=$|[\\\\/\\s",;|&<>)])`, 'gi'), (root, offset: number) => {
    const isInQuotes = command.slice(0, offset).split('"').length % 2 === 0;
    // Inside quotes, a space continues the name of another folder.
    if (isInQuotes) return command[offset + root.length] === ' ' ? root : copyRoot;
    return /[\s&()^]/.test(copyRoot) ? `"${copyRoot}"` : copyRoot;
  });
}
