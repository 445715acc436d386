import type { MatchLimitProblem, RunCodes } from '../../model/diagnostics/codes/run.ts';
import { countWithNoun } from '../../text/wording.ts';
import type { Messages } from './message.ts';

export const runMessages: Messages<RunCodes> = {
  'invalid-input': {
    severity: 'error',
    meaning: 'A file that the command reads is not valid. The exit code is 2, and nothing was written.',
    action: 'Correct the file as the message says.',
    text: ({ message }) => message,
  },
  'run-failed': {
    severity: 'error',
    meaning: 'The run ended early, for example because the cluster cannot be reached.',
    action: 'Remove the cause that the message names, and run the command again.',
    text: ({ message }) => message,
  },
  'warnings-as-errors': {
    severity: 'error',
    meaning: 'The run had a warning that `--warnings-as-errors` counts as an error.',
    action: 'Remove the cause of the warning, or list only other codes in `--warnings-as-errors`.',
    text: ({ codes }) => `--warnings-as-errors makes this run fail, because it had these warnings: ${codes.join(', ')}`,
  },
  'stopped-by-warning': {
    severity: 'warning',
    meaning: 'The object was not written, because `--warnings-as-errors` counts an earlier warning as an error.',
    action: 'Remove the cause of that warning, and run the command again.',
    text: () => 'nothing was written, because --warnings-as-errors counts a warning as an error',
  },
  'ambiguous-names': {
    severity: 'warning',
    meaning: '`-o name` prints no namespace and no context, and the run covers several of them.',
    action: 'Use `-o jsonl`.',
    text: ({ across }) => `names alone are ambiguous across ${across}, because -o name does not print those`,
    hints: ({ across }) => [`-o jsonl prints the ${across === 'contexts' ? 'context' : 'namespace'} of each object.`],
  },
  'match-limit': {
    severity: 'error',
    meaning: 'The number of matches is outside `--min-matches` or `--max-matches`, or it cannot be known.',
    action: 'Check the selection, or change the limit.',
    text: (details) => `${describeMatchLimit(details)}${details.isEdit ? '; nothing was written' : ''}`,
    hints: ({ searched, hidesDocuments }) => [
      `Searched ${searched}.`,
      hidesDocuments ? 'No documents were printed. To list the matches, use -o name.' : undefined,
    ],
  },
  'schema-mismatch': {
    severity: 'error',
    meaning: "The server's schema does not allow the value or the removal at the path of `--set-field`.",
    action: 'Correct the path or the value. `kubectl explain` lists the fields.',
    text: describeSchemaMismatch,
  },
  'no-longer-matches': {
    severity: 'warning',
    meaning: 'The object was skipped, because someone changed it and the selection does not match it any more.',
    action: 'Nothing, unless you want it edited anyway.',
    text: () => 'it no longer matches the selection',
  },
  'object-deleted': {
    severity: 'warning',
    meaning: 'The object was skipped, because it was deleted. A new object with the same name is another object.',
    action: 'If it was created again, run the original command again.',
    text: ({ isRecreated }) => (isRecreated ? 'it was deleted and created again' : 'it was deleted'),
  },
  interrupted: {
    severity: 'warning',
    meaning: 'The object was skipped, because a signal such as Ctrl-C stopped the run.',
    action: 'Run the printed command that finishes the run.',
    text: () => 'not reached before the run was interrupted',
  },
  'beyond-limit': {
    severity: 'warning',
    meaning:
      '`--limit` left the object for a later step. This is an error only with `--warnings-as-errors=beyond-limit`, and not with the flag alone.',
    action: 'Run the printed command that finishes the run.',
    text: ({ limit }) => `beyond --limit ${limit}`,
  },
  'request-failed': {
    severity: 'error',
    meaning: 'The server refused a request for the object, or could not be reached.',
    action: "Remove the cause that the server's message names, and run the printed command that finishes the run.",
    text: ({ cause }) => cause,
  },
  'not-attempted': {
    severity: 'error',
    meaning: 'No patch was sent, because earlier requests kept failing or the journal cannot be written.',
    action: 'Remove the cause, and run the printed command that finishes the run.',
    text: ({ cause }) => `not attempted: ${cause}`,
  },
  'owner-failed': {
    severity: 'error',
    meaning:
      "No patch was sent, because the same change failed on the object's owner, such as a ReplicaSet's Deployment.",
    action: "Remove the cause of the owner's failure, and run the printed command that finishes the run.",
    text: () =>
      'not attempted: the same change failed on the object that controls it, whose controller could copy the old values back',
  },
  'too-many-conflicts': {
    severity: 'error',
    meaning: 'Someone else changed the object before each of several patches.',
    action: 'Run the printed command that finishes the run.',
    text: ({ conflicts }) => `it kept changing: ${conflicts} patches in a row met a conflict`,
  },
  'outcome-unknown': {
    severity: 'error',
    meaning: 'A patch was sent, but the plugin cannot tell whether the server stored it.',
    action: 'Look at the object. Finishing the run and undoing it are both safe.',
    text: describeUnknownOutcome,
  },
  'not-stored-as-sent': {
    severity: 'error',
    meaning: 'The server accepted the patch, but stored another value for a key.',
    action: 'Look for a mutating webhook or policy that sets the key.',
    text: ({ key }) =>
      `the server accepted the patch but did not keep ${key} as sent; a mutating webhook, a policy or the server's own defaults may control it`,
  },
  'hand-back-failed': {
    severity: 'error',
    meaning: 'The values were written, but the second patch, which returns keys to their server-side applier, failed.',
    action: 'Run the printed command that finishes the run.',
    text: ({ cause }) => `it has the right values, but its keys were not handed back to their applier: ${cause}`,
  },
  'edited-in-other-context': {
    severity: 'warning',
    meaning: 'Two contexts reach the same cluster, and the object was edited through the other one.',
    action: 'Nothing. To avoid the warning, name only one of the contexts.',
    text: ({ context }) => `it is the same object as in context ${context}`,
  },
  'perhaps-edited-in-other-context': {
    severity: 'error',
    meaning: 'Two contexts have an object with the same uid, and the plugin cannot tell whether it is one object.',
    action: 'Run the command again for one context at a time.',
    text: ({ context, cause = 'it kept changing' }) =>
      `cannot tell whether it is the same object as in context ${context}: ${cause}`,
  },
  'server-changed-field': {
    severity: 'warning',
    meaning:
      'The server changed a field below `spec` that the patch did not name, or gave a removed field its default.',
    action: 'Check the old and new values in the output. Undo restores the field.',
    text: ({ path }) => `with this patch, the server also changes ${path}`,
  },
};

function describeMatchLimit(details: MatchLimitProblem): string {
  if (details.problem === 'search incomplete')
    return 'the search was incomplete, so the number of matches cannot be checked';
  const { problem, matches, limit, rule } = details;
  const [comparison, flag] = problem === 'too few' ? ['fewer', 'min-matches'] : ['more', 'max-matches'];
  const text = `${countWithNoun(matches, 'object')} matched, ${comparison} than`;
  return rule === undefined ? `${text} --${flag} ${limit}` : `${rule}: ${text} ${flag} ${limit}`;
}

function describeSchemaMismatch(details: RunCodes['schema-mismatch']): string {
  const { kind, path } = details;
  switch (details.problem) {
    case 'no such field':
      return `the kind ${kind} has no field ${path}${details.closestField ? `. Did you mean ${details.closestField}?` : ''}`;
    case 'not a map':
      return `${path} is ${{ array: 'a list', integer: 'a number' }[details.type] ?? `a ${details.type}`}, not a map${details.type === 'array' ? '; for a field inside a list, use kubectl set or kubectl patch' : ''}`;
    case 'not a string':
      return `${path} has the type ${details.type}, not string; use := and JSON to set another type`;
    case 'wrong type':
      return `${path} has the type ${details.type}, so it cannot be ${details.value}`;
    case 'required':
      return `the kind ${kind} requires ${path}, so it cannot be removed`;
    case 'digits not allowed':
      return `${path} would be a string of digits, which the schema of ${kind} does not allow; to set a number, use :=`;
  }
}

function describeUnknownOutcome(details: RunCodes['outcome-unknown']): string {
  const causes = {
    'deleted since': 'the reply was lost, and the object has been deleted since',
    'changed since': 'the reply was lost, and the object has been changed since',
    'edited in another context': 'the reply was lost, and the object may be one that another context has edited',
    'not in the journal': 'the journal does not say whether the patch was stored',
  };
  return `the outcome is unknown: ${details.why === 'no answer' ? details.cause : causes[details.why]}`;
}
