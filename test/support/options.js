import { parseArgv } from '../../src/cli/argv.ts';
import { parseCommandLine } from '../../src/cli/command.ts';
import { evaluatorForRules } from '../../src/rules/evaluator.ts';
import { errorMessage } from '../../src/util/errors.ts';

/** Parses a command line without running it. `args` is a list, or a string that is split at spaces. */
export async function invocationOf(args) {
  const { flags, positionals } = parseArgv(typeof args === 'string' ? args.split(' ') : args);
  return parseCommandLine(flags, positionals);
}

/** The rules of a command line, their evaluator, and a function that evaluates one plain object. */
export async function evaluatorOf(args, options = { isLive: false, isRecorded: false }) {
  const { rules } = (await invocationOf(args)).command.ruleSet;
  const evaluator = evaluatorForRules(rules, options);
  return { rules, evaluator, evaluate: (object) => evaluator.evaluate(candidateOf(object)) };
}

/** A candidate that is in the scope of every rule. */
export function candidateOf(object) {
  const { apiVersion, kind, metadata } = object;
  return {
    ref: { apiVersion, kind, name: metadata.name },
    object,
    matchesFieldSelector: true,
    isInRuleScope: () => true,
  };
}

/** The location, message and hints of an error, or the message and hints of a formatted diagnostic, as one text. */
export function textOf(error) {
  const hints = error.hints.map((hint) => {
    if (typeof hint === 'string') return hint;
    return error.location ? hint.rulesFile : hint.commandLine;
  });
  return [error instanceof Error ? errorMessage(error) : error.message, ...hints.filter(Boolean)].join('\n');
}
