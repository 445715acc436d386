/** A word of a command: a flag with its `=` or nothing, and then text or the name of an environment variable. */
type Word = { flag: string; text: string; isVariable: boolean };

interface ShellCommand {
  /** Absent if the command works in every usual shell of the system. */
  shell?: string;
  command: string;
}

export function quoteForPosix(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Quotes a word for both cmd.exe and PowerShell if that is possible, and otherwise for PowerShell. */
export function quoteForWindows(word: string): string {
  return quoteForBoth(word) ?? quoteForPowerShell(word);
}

/** The lines that suggest a command, such as `To undo: …`. */
export function describeCommand(purpose: string, posixCommand: string): string[] {
  return spellForShells(posixCommand).map(
    ({ shell, command }) => `${purpose}${shell ? ` (${shell})` : ''}: ${command}`,
  );
}

/**
 * Spells a command for the shells of a system. Commands are put together and stored for a POSIX shell, from words of
 * `quoteForPosix` and variables such as `"$TOKEN"`. cmd.exe and PowerShell have no common way to write some characters,
 * so Windows may get one command for each.
 */
export function spellForShells(posixCommand: string, platform = process.platform): ShellCommand[] {
  if (platform !== 'win32') return [{ command: posixCommand }];
  const words = splitWords(posixCommand);
  const spell = (quote: (text: string) => string | undefined, variable: (name: string) => string) =>
    words.map(
      ({ flag, text, isVariable }) => flag + (isVariable ? variable(text) : (quoteForBoth(text) ?? quote(text))),
    );
  const cmdVariable = (name: string) => `"%${name}%"`;
  const hasText = (pattern: RegExp) => words.some(({ text }) => pattern.test(text));

  const cmd = spell(quoteForCmd, cmdVariable).join(' ');
  if (words.every(({ text, isVariable }) => !isVariable && quoteForBoth(text))) return [{ command: cmd }];

  // An argument cannot have a line break in cmd.exe.
  const commands = hasText(/[\r\n]/) ? [] : [{ shell: 'cmd.exe', command: cmd }];
  const powerShell = spell(quoteForPowerShell, (name) => `"$env:${name}"`).join(' ');
  // Before version 7.3, PowerShell passes these to a program without escaping them.
  if (!hasText(/"|\s.*\\$/s)) return [...commands, { shell: 'PowerShell', command: powerShell }];
  commands.push({ shell: 'PowerShell 7.3 or later', command: powerShell });
  // After `--%`, those versions pass the line as it is, except that they replace %NAME% and stop at a pipe or `&&`.
  if (hasText(/[%|\r\n]|&&/)) return commands;
  const verbatim = spell(quoteForProgram, cmdVariable).toSpliced(1, 0, '--%').join(' ');
  return [...commands, { shell: 'older PowerShell', command: verbatim }];
}

function splitWords(posixCommand: string): Word[] {
  return [...posixCommand.matchAll(/(--[\w-]+=)?((?:'[^']*'|\\'|[^\s'])+)/g)].map(([, flag = '', rest = '']) => {
    const variable = /^"\$(\w+)"$/.exec(rest)?.[1];
    return { flag, text: variable ?? rest.replace(/'([^']*)'|\\(')/g, '$1$2'), isVariable: variable !== undefined };
  });
}

function quoteForBoth(text: string): string | undefined {
  // PowerShell splits a word such as `-a.b` in two.
  if (/^[\w+=:./-]+$/.test(text) && !/^-[^-]*[.:]/.test(text)) return text;
  // PowerShell takes typographic quotes as quotes too.
  return /["“”„%$`\r\n]|\\$/.test(text) ? undefined : `"${text}"`;
}

/** A Windows program gets its arguments as one line, and splits it by these rules. */
function quoteForProgram(text: string): string {
  return `"${text.replace(/(\\*)"/g, '$1$1\\"').replace(/\\+$/, '$&$&')}"`;
}

/** cmd.exe does not know `\"`, and replaces %NAME% inside quotes too. So `^` hides all special characters from it. */
export function quoteForCmd(text: string): string {
  // With quotes around it, NAME names no variable, even if the line is read twice, as a batch file's arguments are.
  const word = quoteForBoth(text) ?? text.replace(/[^%]+/g, quoteForProgram);
  return /["%]/.test(text) ? word.replace(/["%^&|<>()]/g, '^$&') : word;
}

function quoteForPowerShell(text: string): string {
  if (!/[\r\n]/.test(text)) return `'${text.replace(/['‘’‚‛]/g, '$&$&')}'`;
  return `"${text
    .replace(/["“”„$`]/g, '`$&')
    .replaceAll('\r', '`r')
    .replaceAll('\n', '`n')}"`;
}
