import type { CommandLineCodes } from '../../model/diagnostics/codes/command-line.ts';
import { quoted } from '../../text/wording.ts';
import type { Messages } from './message.ts';

export const commandLineMessages: Messages<CommandLineCodes> = {
  'repeated-flag': {
    severity: 'warning',
    meaning:
      'A flag that takes one value was given several different values. As in kubectl, only the last one is used.',
    action: 'Give the flag once, with the value that you mean.',
    text: ({ flag, lastValue }) => {
      const suffix = lastValue === undefined ? '' : `: ${quoted(lastValue)}`;
      return `${flag} is given with different values, and only the last counts${suffix}`;
    },
  },
  'suspicious-negation': {
    severity: 'warning',
    meaning:
      'The value after `!=` or `!~` looks like a typing mistake, such as a list, a stray space or a regular expression between slashes. Almost no object has such a value, so the condition selects almost every object.',
    action:
      "Check the value. To exclude several values, write `'KEY notin (a,b)'`. Write a regular expression without slashes.",
    text: ({ flag, key, value }) =>
      `${flag} takes ${quoted(value)} exactly as typed, and selects every object where ${key} differs`,
    hints: () => [
      "To exclude several values, use 'KEY notin (a,b)'. To exclude by a regular expression, use 'KEY!~RE', with no slashes.",
    ],
  },
};
