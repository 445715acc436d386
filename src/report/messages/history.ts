import { describeFieldKey } from '../../model/change.ts';
import type { HistoryCodes } from '../../model/diagnostics/codes/history.ts';
import { isTyped, type KeyValue, typeOfValue } from '../../model/typed-value.ts';
import { countWithNoun, listFirstFew, quoted } from '../../text/wording.ts';
import { cutToWidth, MAX_COLUMN_WIDTH } from '../columns.ts';
import type { Messages } from './message.ts';

export const historyMessages: Messages<HistoryCodes> = {
  'value-drifted': {
    severity: 'error',
    meaning: 'A key no longer has the value that the plan or the journal recorded, so the object was not changed.',
    action: 'Find out who changed the key. Then make a new plan, or edit the object by hand.',
    text({ field, key, current, recorded, isSecret }) {
      const show = (value: KeyValue) => {
        if (isTyped(value)) return `the ${typeOfValue(value)} ${cutToWidth(value.json, MAX_COLUMN_WIDTH)}`;
        return value === null ? 'absent' : isSecret ? value : quoted(value);
      };
      return `${describeFieldKey({ field, key })} has drifted: it is ${show(current)}, and was recorded as ${show(recorded)}`;
    },
  },
  'template-input-drifted': {
    severity: 'error',
    meaning: 'A field that a `--set-from` template read has changed since the plan was made.',
    action: 'Make a new plan, so that the value is computed again.',
    text({ path, current, recorded }) {
      const now = current === null ? 'the template can no longer read it' : `it is ${quoted(current)}`;
      return `${path} has drifted: ${now}, and it was ${quoted(recorded)} when the edit was planned`;
    },
  },
  'same-value-set-again': {
    severity: 'error',
    meaning: 'The object has the value that the run wrote, but someone else has set that value since. Undo leaves it.',
    action: 'If a later run set the value, undo that run. Otherwise edit the object by hand if you want the old value.',
    text(details) {
      switch (details.by) {
        case 'later run':
          return `it has drifted: the later run ${details.runId} has made the same change; to reverse that run, use --undo ${details.runId}`;
        case 'someone after an undo':
          return `it has drifted: the undo ${details.undoId} restored it, and someone has made the same change again`;
        case 'field manager':
          return `${describeFieldKey(details)} has drifted: the field manager "${details.manager}" has since set it to the same value as the run did, so that value is no longer only the run's`;
      }
    },
  },
  'changed-after-run': {
    severity: 'warning',
    meaning: 'The run changed this object earlier, and someone has changed it since. Finishing the run skips it.',
    action: 'If the object should have the planned values, make a new edit for it.',
    text: () => 'this run already changed it, and someone has changed it again',
  },
  'not-changed-by-run': {
    severity: 'warning',
    meaning: 'The journal lists the object, but the run did not change it, so there is nothing to undo.',
    action: 'Nothing is needed.',
    text(details) {
      switch (details.why) {
        case 'set by another manager':
          return `the run did not change it: ${describeFieldKey(details)} was set by "${details.manager}"`;
        case 'has only a part of the change':
          return 'the run did not change it: it has only a part of the change, which someone else made';
        case 'skipped':
          return 'the run did not change it';
      }
    },
  },
  'failed-in-run': {
    severity: 'error',
    meaning: '`--inspect` shows this for an object that failed in the run. The journal does not record why.',
    action: 'To try the object again, finish the run with `--apply-plan`.',
    text: () => 'the run could not change it',
  },
  'cannot-restore-field': {
    severity: 'error',
    meaning: "The server changed another field together with the run's patch, and the undo cannot safely set it back.",
    action: 'Restore the field by hand. The message has its old value.',
    text(details) {
      const { path } = details;
      const oldValue = JSON.stringify(details.oldValue);
      const cannotRestore = `cannot restore ${path} to ${oldValue}, which the server changed during the run`;
      switch (details.why) {
        case 'field drifted':
          return `${cannotRestore}: it has drifted, and is ${JSON.stringify(details.current)} now`;
        case 'list drifted':
          return `${cannotRestore}: the list ${details.listPath} has drifted`;
        case 'number too large':
          return `${cannotRestore}: the patch would round a very large number`;
        case 'edit is undone already':
          return `its edited fields have their old values, but ${path}, which the server changed during the run, is not back at ${oldValue}; restore it by hand`;
      }
    },
  },
  'server-changes-not-recorded': {
    severity: 'warning',
    meaning: 'The run ended before the server replied to a patch below `spec`, so its side effects were not recorded.',
    action: "After the undo, compare the object's spec with your manifests.",
    text: () =>
      'the journal has no result for the patch, so other fields that the server changed with it cannot be restored',
    hints: () => ['After the undo, compare the spec with your manifests.'],
  },
  'change-made-again': {
    severity: 'warning',
    meaning: 'The plan is being applied again, and it repeats a change that someone has reversed in the meantime.',
    action: "To leave such objects alone, give `--apply-plan` the run's id instead of the plan.",
    text: () => 'an earlier step made this change, and it was undone or set back by hand; this step makes it again',
    hints: () => [
      "To leave such objects alone, finish the run by its id: --apply-plan ID. --history lists the run's id.",
    ],
  },
  'stored-object-unreachable': {
    severity: 'error',
    meaning: 'An object of the plan or the journal could not be read, because its cluster or its API is down.',
    action: 'Finish the run, or repeat the undo, when the cluster works again.',
    text: ({ apiVersion, cause }) =>
      apiVersion ? `cannot reach ${apiVersion}: ${cause}` : `cannot use the cluster: ${cause}`,
  },
  'all-objects-missing': {
    severity: 'warning or error',
    meaning: 'A cluster has none of the objects of the plan or the journal. It is an error if no cluster has any.',
    action: 'Check that the context is the one that the file was made for.',
    text: ({ file, server }) =>
      `none of the objects of ${file} exists on ${server}: they were deleted, or the file is for another cluster`,
    hints({ madeIn }) {
      const clusters = madeIn.map(({ context, server }) => (context ? `context "${context}" (${server})` : server));
      return [`It was made in ${listFirstFew(clusters, 3)}.`];
    },
  },
  'not-in-plan-or-journal': {
    severity: 'error',
    meaning: 'The command line names a type or an object that the plan or the journal does not list.',
    action: "Check the name and the namespace. `--inspect` lists the file's objects.",
    text: ({ type, name, namespace }) =>
      `the plan or journal has no ${type}${name ? ` "${name}"` : ''}${namespace ? ` in namespace ${namespace}` : ''}`,
    hints: () => ['Check the name and the namespace. --inspect lists the objects.'],
  },
  'no-stored-object-selected': {
    severity: 'warning or error',
    meaning:
      'No object of the plan or the journal matches the selection now. In an undo, it is an error if the values from before the run match.',
    action: 'Check the selection. To select by the values from before the run, use `--was`.',
    text: () => "none of the file's objects matches the selection now",
    hints: ({ matchesOldValues }) =>
      matchesOldValues
        ? ['--match reads the values that objects have now. For the values from before the run, use --was.']
        : [],
  },
  'selection-not-checked': {
    severity: 'error',
    meaning:
      'Some objects of the plan or the journal could not be read, so the selection could not be checked on them.',
    action: 'Run the same command again when all objects can be read.',
    text: ({ objectCount }) =>
      `cannot tell whether the selection matches ${countWithNoun(objectCount, 'object')} that could not be read`,
    hints: () => ['Run the same command again when all objects can be read.'],
  },
  'old-value-not-recorded': {
    severity: 'warning',
    meaning: '`--was` names a key whose old value the run recorded for only some objects. The others are left out.',
    action: 'Select the other objects by name, or by their current values with `--match`.',
    text: ({ key }) => `left out by --was, because the run did not record the old value of ${key}`,
  },
  'was-selects-nothing': {
    severity: 'error',
    meaning: 'No object of the run had the values that `--was` asks for.',
    action: 'To see the old values, use `--inspect` without `--was`.',
    text: () => '--was matches no object of the run',
    hints: () => ['To see the old values, use --inspect without --was.'],
  },
  'undoes-only-one-step': {
    severity: 'warning',
    meaning: 'The journal that is being undone is one step of a run that has several.',
    action: "To undo all the steps, give `--undo` the run's id.",
    text: ({ runId }) => `this undoes only one step of the run ${runId}`,
    hints: ({ runId }) => [`To undo all its steps, use --undo ${runId}.`],
  },
  'step-may-be-missing': {
    severity: 'warning',
    meaning: 'A journal that is newer than the run has a damaged first line, so it is not known which run it is from.',
    action: 'Repair or delete the damaged journal, and check its objects by hand.',
    text: ({ file, runId }) => `${file} is damaged, and may be a step of the run ${runId}`,
    hints: () => ['If it is a step of that run, this command leaves out its objects.'],
  },
  'journal-unreadable': {
    severity: 'warning or error',
    meaning: 'A journal has moved or is damaged, so `--history` leaves it out. It is an error for one in a cluster.',
    action: "Put the journal back, or delete the run's file from the state folder.",
    text(problem) {
      switch (problem.why) {
        case 'moved':
          return `a run is not listed: its journal is no longer at ${problem.file}`;
        case 'broken link':
          return `a run is not listed: ${problem.link} does not say where its journal is`;
        case 'damaged':
          return `a run is not listed: ${problem.cause}`;
      }
    },
  },
  'history-unreachable': {
    severity: 'error',
    meaning: 'A cluster is down, or refuses to list the Secrets of the history namespace. The other clusters go on.',
    action: 'Repeat the command when the cluster works, and you may get and list Secrets in that namespace.',
    text: ({ location, cause }) => `cannot read the history in ${location}: ${cause}`,
  },
  'journal-part-not-read': {
    severity: 'error',
    meaning: 'A run also stored a part of its journal in a cluster where it was not found.',
    action: 'Repeat the command with a context that reaches that cluster. If its Secrets were deleted, restore them.',
    text: ({ runId, recordedIn }) => `the part of the run ${runId} for ${recordedIn} was not found, and is left out`,
    hints: () => ['Its cluster is down or is not among the contexts, or its Secrets were deleted.'],
  },
  'plan-cluster-not-read': {
    severity: 'warning',
    meaning:
      "The run's plan also covers a cluster whose history may not have been read. If a step of the run edited that cluster, the step is not undone.",
    action: "Give `--undo` the run's id, and give `--contexts` a context for each cluster of the plan.",
    text: ({ runId, recordedIn }) =>
      `the run ${runId} may have more steps in ${recordedIn}, but none of the contexts whose history was read has that address`,
    hints: ({ runId }) => [
      `Unless one of them reaches that cluster at another address, use --undo ${runId} with --contexts, and name every cluster of the plan.`,
    ],
  },
  'run-partly-undone': {
    severity: 'warning',
    meaning: 'With a history namespace, `--contexts` leaves out a cluster in which the run changed objects.',
    action: 'To undo the run there too, add a context for that cluster to `--contexts`.',
    text: ({ runId, recordedIn }) =>
      `the run ${runId} also changed objects in ${recordedIn}, which this undo leaves out`,
    hints: () => ['To undo those too, add a context for that cluster to --contexts.'],
  },
  'runs-partly-read': {
    severity: 'warning',
    meaning: 'Some runs also covered clusters that `--history` did not read, so their counts leave those out.',
    action: 'Name all the clusters with `--contexts`.',
    text: ({ runCount, contextNames }) =>
      `${countWithNoun(runCount, 'run')} also covered contexts whose parts were not read: ${listFirstFew(contextNames, 5)}`,
    hints: () => ['To read them too, name all the clusters with --contexts.'],
  },
  'context-not-in-journal': {
    severity: 'error',
    meaning: 'A cluster could not store its part of the journal, so the run did not patch it, and has no record of it.',
    action: 'Run the original command again for that context, or finish the run on the machine that made it.',
    text: ({ runId, contextName }) =>
      `the run ${runId} could not store its part in the context "${contextName}", so it cannot be finished there`,
    hints: () => ['Nothing was patched there. Run the original command again for only that context.'],
  },
  'context-not-matched': {
    severity: 'warning or error',
    meaning:
      'A context of `--contexts` has none of the objects of the plan or the journal, and a cluster of the file has no context. It is an error if the context could not be checked.',
    action: "Give `--contexts` a context for each of the file's clusters that you mean.",
    text: ({ file, cause }) =>
      cause ? `cannot tell whether it is a cluster of ${file}: ${cause}` : `no object of ${file} was found there`,
    hints: ({ leftOut }) => [`These contexts of the file are left out: ${listFirstFew(leftOut, 5)}`],
  },
  'later-run-unreadable': {
    severity: 'warning',
    meaning: "A later run's journal is damaged, so the undo cannot check whether that run made the same changes.",
    action: 'Preview the undo with `--dry-run`, and check that it reverses only what you mean.',
    text: ({ cause }) => `cannot tell what a later run changed: ${cause}`,
  },
  'journal-cut-off': {
    severity: 'warning',
    meaning:
      'The journal lists fewer objects than its first line says. Its run probably crashed before the first patch.',
    action: 'Run the original command again.',
    text: ({ file, foundCount, expectedCount }) =>
      `${file} was cut off after ${foundCount} of its ${expectedCount} objects`,
  },
  'journal-write-failed': {
    severity: 'warning',
    meaning: 'The journal has all planned changes, but their results could not be added. The run can still be undone.',
    action: "Check the free space on the journal's disk.",
    text: ({ cause }) => `cannot add results to the journal: ${cause}`,
    hints: () => ['The journal can still undo this run, but --history will not know how many objects were changed.'],
  },
  'run-not-in-history': {
    severity: 'warning',
    meaning: 'The run could not write to the state folder, so `--undo last` and `--history` do not know about it.',
    action: "Make the state folder writable. To undo this run, give `--undo` its journal's file.",
    text: ({ cause }) => `--undo last will not find this run, and may reverse an older one: ${cause}`,
    hints: ({ hasJournal }) => [
      hasJournal
        ? "To undo this run, give --undo its journal's file."
        : 'This run keeps no journal, and cannot be undone.',
    ],
  },
  'history-not-writable': {
    severity: 'warning',
    meaning: 'The state folder cannot be written, so it may lack runs that are newer than the one `--undo last` found.',
    action: 'Check that the run which is named is the one that you mean, and make the state folder writable.',
    text: ({ cause }) => `the state folder cannot be written, so this may not be the last run: ${cause}`,
  },
  'saved-warning': {
    severity: 'warning',
    meaning: '`--inspect` repeats a warning or an error that was reported when the plan was saved.',
    action: 'Read it before you apply the plan. If it shows its original code, look up that code.',
    text: ({ message, originalCode }) => (originalCode ? `${message} (original code: ${originalCode})` : message),
    hints: ({ hints }) => hints,
  },
};
