import { escapeForTerminal } from '../../text/printable.ts';
import { type Finding, pathForTools } from './findings.ts';

const COMMANDS = { error: 'error', warning: 'warning', note: 'notice' };

/** `-o github`: one workflow command for each finding. GitHub shows it on that line of a pull request. */
export function formatGithubCommands(findings: Finding[]): string {
  // GitHub needs paths from the root of the repository, also when a step runs in a subfolder.
  const root = process.env.GITHUB_WORKSPACE || process.cwd();
  const commands = findings.map(({ ruleId, level, lines, location }) => {
    const file = location && pathForTools(location.file, root);
    const properties = Object.entries({ file, line: file && location.line, title: ruleId }).flatMap(([name, value]) =>
      value ? `${name}=${escapeGithubCommandProperty(escapeForTerminal(String(value)))}` : [],
    );
    return `::${COMMANDS[level]} ${properties.join(',')}::${escapeGithubCommandMessage(lines.map(escapeForTerminal).join('\n'))}\n`;
  });
  return commands.join('');
}

function escapeGithubCommandMessage(text: string): string {
  return text.replace(/[%\n]/g, encodeURIComponent);
}

function escapeGithubCommandProperty(text: string): string {
  return text.replace(/[%:,]/g, encodeURIComponent);
}
