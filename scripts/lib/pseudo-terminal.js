/** The program and arguments that run a shell command in a new pseudo-terminal, using the `script` utility. */
export function onTerminal(command) {
  if (process.platform === 'darwin') return ['script', ['-q', '/dev/null', 'sh', '-c', command]];
  return ['script', ['--quiet', '--return', '--command', command, '/dev/null']];
}
