import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatGithubCommands } from '../../../src/report/findings/github.ts';
import { escapeForTerminal } from '../../../src/text/printable.ts';

test('any text stays inside its own part of one command', () => {
  const text = fc.string({
    unit: fc.constantFrom('a', '\n', '\r', '::', '::error ', ',', '%0A', '=', '\u001b'),
    minLength: 1,
  });
  const property = fc.property(text, text, text, (ruleId, file, message) => {
    const output = formatGithubCommands([
      { ruleId, level: 'error', lines: [message, 'hint'], location: { file, line: 7 } },
    ]);
    const parts = /^::error file=([^:,]*),line=7,title=([^:,]*)::(\P{Cc}*)\n$/u
      .exec(output)
      .slice(1)
      .map(decodeURIComponent);
    expect(parts).toEqual([escapeForTerminal(file), escapeForTerminal(ruleId), `${escapeForTerminal(message)}\nhint`]);
  });
  fc.assert(property);
});
