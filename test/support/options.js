import { parseArgv } from '../../src/cli/argv.ts';
import { parseInvocation } from '../../src/cli/command.ts';
import { judgeBy } from '../../src/rules/judge.ts';

/** What a command line asks for, without running it. A string is split at spaces. */
export async function invocationOf(args) {
  const { flags, positionals } = parseArgv(typeof args === 'string' ? args.split(' ') : args);
  return parseInvocation(flags, positionals);
}

/** The rules of a command line, and their judge. */
export async function judgeOf(args, policy = { isLive: false, isRecorded: false }) {
  const { rules } = (await invocationOf(args)).command.ruleSet;
  const judge = judgeBy(rules, policy);
  return { rules, judge, verdictOn: (object) => judge.verdictOn(subjectOf(object)) };
}

export function subjectOf(object) {
  const { apiVersion, kind, metadata } = object;
  return { ref: { apiVersion, kind, name: metadata.name }, object, inScope: true, isWithin: () => true };
}

/** All that an error would tell the user. */
export function textOf(error) {
  return [error.message, ...error.hints].join('\n');
}
