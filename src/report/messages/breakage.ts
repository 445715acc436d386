import { describeFieldKey } from '../../model/change.ts';
import type { BreakageCodes, BrokenOperations } from '../../model/diagnostics/codes/breakage.ts';
import { listFirstFew } from '../../text/wording.ts';
import type { Messages } from './message.ts';

const RECREATE_JOB = 'Delete the Job before you apply it. It then runs again.';

function describeNeed(details: BrokenOperations): string {
  return (
    { key: '', value: 'the present value of ', map: 'the map that holds ' }[details.needs] + describeFieldKey(details)
  );
}

function listOperations({ operations }: BrokenOperations): string {
  return listFirstFew(
    operations.map(({ op, file, line }) => `"op: ${op}" at ${file}:${line}`),
    5,
  );
}

export const breakageMessages: Messages<BreakageCodes> = {
  'json-patch-would-break': {
    severity: 'error',
    meaning:
      'A JSON patch of an overlay needs a key or a value that the edit takes away. The overlay would fail to build, or would build with the old key.',
    action: 'Add `--nested` to edit the operation in the same run, or first change or remove the operation by hand.',
    text: (details) =>
      `the edit would break a JSON patch that needs ${describeNeed(details)}: ${listOperations(details)}`,
    hints: ({ suggestsNested }) => [
      suggestsNested
        ? 'Use --nested, which edits the operation in the same run, or first change or remove it by hand.'
        : 'Change or remove the operation by hand, and run the command again.',
      'Its other patches are edited all the same if they are selected. Until the object has the edit too, overlays may build differently.',
    ],
  },
  'json-patch-may-break': {
    severity: 'warning',
    meaning:
      'A JSON patch needs a key, a value or a map that the edit takes away. It is not known whether the patch applies to that object, or whether another layer supplies what it needs.',
    action: 'Compare the output of `kustomize build` before and after the edit, and correct the operation if needed.',
    text: (details) =>
      `the edit may break a JSON patch that needs ${describeNeed(details)}: ${listOperations(details)}`,
    hints: ({ needs }) => [
      needs === 'map'
        ? 'If the patch applies to this object, give the object an empty map there ({}), or let the patch add the whole map.'
        : 'Compare the output of kustomize build before and after the edit, and correct the operation if needed.',
    ],
  },
  'helm-default-uncovered': {
    severity: 'warning',
    meaning:
      "The edit removes or renames a key in Helm values. If the chart has a default for that key, the objects get the default's value.",
    action: 'If the chart has a default, write `key: null` in the values that you pass to Helm, which deletes it.',
    text: ({ defaultFile }) =>
      defaultFile
        ? `a key leaves these Helm values, so the chart's default for it in ${defaultFile} applies again`
        : 'a key leaves these Helm values, so if the chart has a default for it, that applies again',
    detail: ({ key }) => `key ${key}`,
    hints: ({ defaultFile }) => [
      defaultFile ? undefined : 'To see the defaults, run helm show values.',
      'To delete a default, write "KEY: null" in the values that you pass to Helm.',
    ],
  },
  'next-apply-may-fail': {
    severity: 'warning',
    meaning:
      "The edit changes a StatefulSet's claim template or a Job's pod template in a file. The API server rejects that change to an object that exists.",
    action: 'Delete the object before the next apply, or leave its template out of the edit.',
    text: ({ kind, immutableField }) =>
      `${immutableField} of a ${kind} is immutable, so the next apply fails if the ${kind} exists already`,
    hints: ({ kind }) => [
      kind === 'Job'
        ? RECREATE_JOB
        : 'Delete the StatefulSet with --cascade=orphan before you apply it. Its pods and claims stay, and the claims keep their old metadata.',
    ],
  },
  'common-annotations-reach-pods': {
    severity: 'warning',
    meaning:
      "The edit changes `commonAnnotations`, which kustomize also writes to pod templates. Pods restart at the next apply, and a Job's template is immutable.",
    action: 'Apply the change when restarts are acceptable, and first delete the Jobs that exist.',
    text: ({ job }) =>
      `kustomize also writes commonAnnotations to pod templates, so the next apply restarts pods, and fails for a Job that exists already${job ? `, such as ${job}` : ''}`,
    hints: ({ job }) => ['Apply the change when restarts are acceptable.', job && RECREATE_JOB],
  },
};
