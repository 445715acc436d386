import { describeFieldKey } from '../../model/change.ts';
import type { OutdatedSheetCell, RulesCodes } from '../../model/diagnostics/codes/rules.ts';
import { describeInvalidKey, INVALID_LABEL_VALUE } from '../../model/keys.ts';
import { quoted } from '../../text/wording.ts';
import type { Hint } from '../../util/errors.ts';
import type { Messages } from './message.ts';

export const rulesMessages: Messages<RulesCodes> = {
  'overwrite-needed': {
    severity: 'error',
    meaning: 'The edit would replace an existing value, and no condition of the rule names that key.',
    action: 'Add `--overwrite`, or select by the key with `--match`.',
    text: ({ isInRulesFile, ...fieldKey }) =>
      `${describeFieldKey(fieldKey)} already has another value; use ${isInRulesFile ? '"overwrite: true"' : '--overwrite'} to replace it`,
  },
  'changed-since-export': {
    severity: 'error',
    meaning: "A cell was edited in a sheet, but the object no longer has the value in the sheet's `was` column.",
    action: 'Export the sheet again and repeat the edit.',
    text: ({ cells }) => `${cells.map(describeOutdatedCell).join('; ')}; export the sheet again and repeat the edit`,
  },
  'conflicting-edits': {
    severity: 'error',
    meaning: 'Edits by prefix would give two different values to one key of this object.',
    action: 'Add an edit that names the exact key, or run the edits as separate commands.',
    text: ({ key, edits }) =>
      `${edits.join(' and ')} would write ${key} twice, with different values; add an edit for that exact key`,
  },
  'secret-data-not-recordable': {
    severity: 'error',
    meaning: "The annotation contains a copy of a Secret's data, which is never written to a journal or a plan file.",
    action: 'Run the edit with `--no-journal`, and do not save a plan.',
    text: ({ key }) =>
      `${key} holds the Secret's data, which must not be recorded; edit it with --no-journal, and do not save a plan`,
  },
  'no-resource-version': {
    severity: 'error',
    meaning:
      'The server gave the object no uid or no resourceVersion. A patch needs both to detect that someone else changed the object.',
    action: 'Use `kubectl annotate` for this object, if its API accepts patches.',
    text: () => 'the object has no uid or resourceVersion, so it cannot be patched safely',
  },
  'job-template-immutable': {
    severity: 'error',
    meaning: 'Kubernetes does not allow a change to the pod template of a Job, unless the Job is suspended.',
    action: "Edit the Job's manifest or its CronJob, so that the next Job has the change.",
    text: () => "a Job's pod template is immutable, unless the Job is suspended",
  },
  'inherited-value-ambiguous': {
    severity: 'error',
    meaning: "The manifests define the object's Namespace more than once, with different values for an inherited key.",
    action: 'Run the command on the manifests of one environment at a time.',
    text: ({ key }) => `the manifests of its Namespace disagree about ${key}; run on one environment at a time`,
  },
  'template-reads-secret': {
    severity: 'error',
    meaning: "A path in a `--set-from` or `--set-field` template could read a Secret's data.",
    action: 'Use a path to one metadata field with no wildcard or filter, or leave Secrets out of the selection.',
    text: ({ path }) => `{${path}} could read the Secret's data, and a template is not allowed to do that`,
  },
  'template-value-unusable': {
    severity: 'error',
    meaning: 'A path in a `--set-from` or `--set-field` template does not find exactly one string, number or boolean.',
    action: 'Make the path more exact, or use `--where` to select only the objects that have the field.',
    text: (details) =>
      'type' in details
        ? `{${details.path}} is ${withArticle(details.type)}, not a string, number or boolean`
        : `{${details.path}} finds ${details.valueCount || 'no'} values, but must find exactly one`,
  },
  'kind-has-no-spec': {
    severity: 'error',
    meaning: '`--set-field` writes below `spec`, and objects of this kind have no `spec`.',
    action: 'Leave this kind out of the selection.',
    text: ({ kind }) => `the kind ${kind} has no spec, so no field below .spec can be set`,
  },
  'wrong-field-type': {
    severity: 'error',
    meaning: 'A parent of the field in `--set-field` is not a map, or a plain `=` would turn the field into a string.',
    action:
      'Use `:=` for a value that is not a string. For a field inside a list, use `kubectl set` or `kubectl patch`.',
    text({ path, actual, expected }) {
      const problem = `${path} is ${withArticle(actual)}, not ${withArticle(expected)}`;
      if (expected === 'string') return `${problem}; use ${path}:=JSON to set ${withArticle(actual)}`;
      return actual === 'list' ? `${problem}; for a field inside a list, use kubectl set or kubectl patch` : problem;
    },
  },
  'percentage-expected': {
    severity: 'error',
    meaning: 'The field takes a number or a percentage, and `--set-field` would write another string.',
    action: 'Give a percentage such as `25%`. To set a number, use `:=`.',
    text: ({ path }) =>
      `${path} would be set to a string, and a string there must be a percentage such as 25%; to set a number, use :=`,
  },
  'label-used-by-selector': {
    severity: 'error',
    meaning: "The edit would change a label of the pod template that the workload's selector uses to find its pods.",
    action: 'Use another label. To change a selector, you usually have to create the workload again.',
    text: ({ label }) => `its selector uses the label ${label}, so that label cannot be changed in the pod template`,
  },
  'field-edited-twice': {
    severity: 'error',
    meaning: '`--set-field` and a `--pod-template` edit write the same annotation or label of the pod template.',
    action: 'Keep only one of the two edits.',
    text: ({ path }) => `${path} is edited both as a field and as a key of the pod template; keep one of the two edits`,
  },
  'invalid-key': {
    severity: 'error',
    meaning: 'The edit would write a key that Kubernetes does not accept. A rename by prefix can produce such a key.',
    action: 'Choose another prefix, or rename this key by its exact name.',
    text: ({ key, keyType, syntaxError }) => describeInvalidKey(key, keyType, syntaxError),
    hints: () => ['If a rename by prefix made this key, choose another prefix, or rename the key by its exact name.'],
  },
  'invalid-label-value': {
    severity: 'error',
    meaning: 'The edit would give a label a value that Kubernetes does not accept.',
    action: 'Change the value first, for example with `--replace`, or leave the object out of the selection.',
    text: ({ label }) => `label ${label}: ${INVALID_LABEL_VALUE}`,
  },
  'invalid-unicode': {
    severity: 'error',
    meaning: 'The new value contains half of a UTF-16 surrogate pair, which the API server would not store correctly.',
    action: 'Change the regular expression so that it matches whole characters.',
    text: ({ key }) => `the new value of ${key} would contain half of a character, such as half of an emoji`,
  },
  'annotations-too-large': {
    severity: 'error',
    meaning: 'After the edit, the annotations of the object would be larger in total than Kubernetes allows.',
    action: 'Write a shorter value, or remove other annotations in the same command.',
    text: ({ maxBytes }) => `its annotations would be larger than the Kubernetes limit of ${maxBytes} bytes`,
  },

  'template-not-expanded': {
    severity: 'warning',
    meaning: 'A value contains something like `{.metadata.name}`, but this edit writes its value as plain text.',
    action: 'Use `--set-from` if the path should be replaced by a value from each object.',
    text: ({ flag, key, placeholder }) => `${flag} writes ${quoted(placeholder)} into ${key} as plain text`,
    hints: () => [hintWithFlag('set-from', (flag) => `To replace it with a value from each object, use ${flag}.`)],
  },
  'key-looks-like-path': {
    severity: 'warning',
    meaning:
      'A key starts with `spec.` or `metadata.`. It is a valid key, but was probably meant as the path of a field.',
    action:
      'Give an annotation or a label without its path. Use `--set-field` to write a field, and `--set-from` to read one.',
    text: ({ flag, access, keyType, key }) =>
      `${flag} ${access} ${keyType === 'label' ? 'a label' : 'an annotation'} called ${key}, not a field`,
    hints: (details) => [hintForPathAsKey(details)],
  },
  'value-looks-like-list': {
    severity: 'warning',
    meaning: 'A value such as `a,env=prod` looks like a list of keys and values, but is used as one value.',
    action: 'Repeat the flag for each key. In a rules file, use a list.',
    text: ({ flag, key, value }) => `${flag} takes ${quoted(value)} as one value for ${key}`,
    hints: ({ flag }) => [
      {
        commandLine: `For several keys, give each its own ${flag}.`,
        rulesFile: 'For several keys, give each its own item in a list.',
      },
    ],
  },
};

function describeOutdatedCell(cell: OutdatedSheetCell): string {
  if (cell.holdsSecretData) return `${cell.key} holds the Secret's data, which a sheet cannot edit`;
  const describeValue = (value: string | null) => (value === null ? 'absent' : quoted(value));
  return `${describeFieldKey(cell)} is now ${describeValue(cell.current)}, but the sheet says that it was ${describeValue(cell.exported)}`;
}

function withArticle(jsonType: string): string {
  return jsonType === 'null' ? jsonType : `a ${jsonType}`;
}

function hintForPathAsKey({ access, key, bareKey, source }: RulesCodes['key-looks-like-path']): Hint {
  if (bareKey) return `Write the key without its path: ${bareKey}`;
  if (access === 'removes') return hintWithFlag('set-field', (flag) => `To remove a field, use ${flag} .${key}:=null.`);
  if (access === 'reads') return hintWithFlag('set-from', (flag) => `To read a field, use ${flag} 'KEY={.${key}}'.`);
  const value = source === undefined ? 'VALUE' : `{.metadata.annotations.${source}}`;
  return hintWithFlag('set-field', (flag) => `To set a field, use ${flag} '.${key}=${value}'.`);
}

/** A flag has dashes on the command line, and none in a rules file. */
function hintWithFlag(flagName: string, sentence: (flag: string) => string): Hint {
  return { commandLine: sentence(`--${flagName}`), rulesFile: sentence(flagName) };
}
