/** The program and arguments that run a shell command on a terminal of its own, through script(1). */
export function onTerminal(command) {
  if (process.platform === 'darwin') return ['script', ['-q', '/dev/null', 'sh', '-c', command]];
  return ['script', ['--quiet', '--return', '--command', command, '/dev/null']];
}
