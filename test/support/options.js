import { parseArgv } from '../../src/cli/argv.ts';
import { parseInvocation } from '../../src/cli/command.ts';
import { evaluatorForRules } from '../../src/rules/evaluator.ts';

/** What a command line asks for, without running it. A string is split at spaces. */
export async function invocationOf(args) {
  const { flags, positionals } = parseArgv(typeof args === 'string' ? args.split(' ') : args);
  return parseInvocation(flags, positionals);
}

/** The rules of a command line, and their judge. */
export async function judgeOf(args, policy = { isLive: false, isRecorded: false }) {
  const { rules } = (await invocationOf(args)).command.ruleSet;
  const evaluator = evaluatorForRules(rules, policy);
  return { rules, evaluator, verdictOn: (object) => evaluator.evaluate(subjectOf(object)) };
}

export function subjectOf(object) {
  const { apiVersion, kind, metadata } = object;
  return {
    ref: { apiVersion, kind, name: metadata.name },
    object,
    matchesFieldSelector: true,
    isInRuleScope: () => true,
  };
}

/** All that an error would tell the user. */
export function textOf(error) {
  return [error.message, ...error.hints].join('\n');
}
