import { describeValuePath } from '../../model/annotation-maps/path.ts';
import { describeFieldKey } from '../../model/change.ts';
import type { BuiltValue, Obstacle, SourceEditsCodes } from '../../model/diagnostics/codes/source-edits.ts';
import { typeAndNameWithLocation } from '../../model/object.ts';
import { quoteForShell } from '../../text/wording.ts';
import { manifestEditsMessages } from './manifest-edits.ts';
import type { Message, Messages } from './message.ts';

function describeBuiltValue({ build, object, path }: BuiltValue): string {
  const name = typeAndNameWithLocation({ ...object, build });
  return path.length > 0 ? `${describeValuePath(path)} of ${name}` : `the presence of ${name}`;
}

function describeEditFailure({ code, details }: { code: string; details: unknown }): string {
  return (manifestEditsMessages as Record<string, Message<never>>)[code]?.text(details as never, 1) ?? code;
}

function quote(value: string | null): string {
  return value === null ? 'absent' : JSON.stringify(value);
}

function describeObstacle(obstacle: Obstacle): string {
  switch (obstacle.is) {
    case 'shared':
      return `that place also feeds ${describeBuiltValue(obstacle)}, which must not get this change`;
    case 'pod templates':
      return 'it is in commonAnnotations, which kustomize also writes to pod templates and other nested maps';
    case 'not found':
      return `no map in the repository's files ${obstacle.values ? 'has the key' : 'feeds it'}; it may be typed in a template, or come from outside the repository`;
    case 'included':
      return `${obstacle.by} includes ${obstacle.build}, so the edit would change that build too`;
    case 'encrypted':
      return `SOPS would no longer decrypt ${obstacle.file} after the edit`;
    case 'not editable':
      return `${obstacle.file} cannot be edited safely${obstacle.reason ? `: ${describeEditFailure(obstacle.reason)}` : ''}`;
    case 'used by broken build':
      return `${obstacle.build} includes ${obstacle.file} too, and does not build, so the effect on it cannot be checked`;
    case 'trial fails':
      return `the build ${obstacle.build} fails with the edit`;
    case 'trial differs': {
      const { values } = obstacle;
      const outcome = values
        ? `is ${quote(values.actual)}, and should be ${quote(values.expected)}`
        : 'is not as it should be';
      return `in a trial build with the edit, ${describeBuiltValue(obstacle)} ${outcome}`;
    }
    case 'side effect': {
      const { values, restartsPods } = obstacle;
      const outcome = values ? ` from ${quote(values.expected)} to ${quote(values.actual)}` : '';
      return `in a trial build, the edit also changes ${describeBuiltValue(obstacle)}${outcome}${restartsPods ? ', so its pods would restart' : ''}`;
    }
  }
}

function hintsForObstacle(obstacle: Obstacle): string[] {
  switch (obstacle.is) {
    case 'shared':
      return [
        'Select that too, with --nested for a nested map, or give each of them a value of its own in the source.',
      ];
    case 'pod templates':
      return ['Use --nested to change those too. Pods then restart at the next apply.'];
    case 'not found':
      return [
        'If it is typed in a template, edit that by hand, or let it take the key from a map in the values.',
        `If it is a default of a chart, first write the key ${obstacle.values ? `under ${obstacle.values.path} in ${obstacle.values.file}` : 'in your values'}.`,
      ];
    case 'included':
      return ['Name the kustomizations that include it, as -k . -R does, and select the object in them.'];
    case 'encrypted':
      return [`Let SOPS run the edit: EDITOR='kubectl annotate-where --in-place EDITS -f' sops edit ${obstacle.file}`];
    case 'used by broken build':
      return [`To see why it fails, run: kubectl kustomize ${quoteForShell(obstacle.build)}`];
    case 'trial fails':
      return obstacle.errorLines;
    case 'side effect':
      return [
        'If you want that change too, edit the source by hand. Otherwise, leave each object that failed out of the selection, for example by naming only the other types.',
      ];
    default:
      return ['Make this change by hand, or leave the object out of the selection.'];
  }
}

export const sourceEditsMessages: Messages<SourceEditsCodes> = {
  'source-not-editable': {
    severity: 'error',
    meaning:
      'No edit of the source files makes the builds print this change and no other. The message names the key, its line and what is in the way. No file is changed.',
    action: 'Follow the hint, make the change by hand, or leave the object out of the selection.',
    text: ({ source, obstacle, ...fieldKey }) =>
      `cannot change ${describeFieldKey(fieldKey)}${source ? ` at ${source}` : ''}: ${describeObstacle(obstacle)}`,
    hints: ({ obstacle }) => hintsForObstacle(obstacle),
  },
  'other-object-failed': {
    severity: 'warning',
    meaning: 'An edit of builds changes all its files or none, and this run has an error.',
    action: 'Correct the error, and run the command again.',
    text: () => 'no file is changed, because the run has an error',
  },
  'source-changed': {
    severity: 'error',
    meaning:
      'Something else changed a source file during the run, so the trial builds prove nothing. No file is changed.',
    action: 'Run the command again.',
    text: ({ file }) => `${file} changed during the run, so no file was written; run the command again`,
  },
  'source-not-written': {
    severity: 'error',
    meaning: 'One of the edited source files could not be written, so the others were left or put back as they were.',
    action: 'Remove the cause, and run the command again.',
    text: ({ file, cause, notRestored }) =>
      `cannot write ${file} (${cause}), ${notRestored.length > 0 ? `and cannot put back ${notRestored.join(', ')}` : 'so no file was changed'}`,
  },
  'next-apply-restarts-pods': {
    severity: 'warning',
    meaning:
      'The edit changes the pod template of a built object, so the workload replaces its pods at the next apply.',
    action: 'Apply the change when restarts are acceptable.',
    text: () => 'the pod template changes, so the next apply restarts pods',
    hints: () => ['Apply the change when restarts are acceptable.'],
  },
  'build-not-repeatable': {
    severity: 'warning',
    meaning:
      'A value differs between two builds of unchanged sources, as a random password does. It was left out of the comparison.',
    action: 'Check that the edit cannot affect that value.',
    text: (_, count) =>
      `${count} ${count === 1 ? 'value differs' : 'values differ'} from one build to the next, and could not be compared`,
    detail: ({ path }) => path,
    listsAll: true,
  },
};
