import { formatJsonPointer } from '../../manifests/nested/json-pointer.ts';
import { isAnnotationMapName } from '../../model/annotation-maps/role.ts';
import { fieldKeyPath } from '../../model/change.ts';
import type { Obstacle } from '../../model/diagnostics/codes/source-edits.ts';
import { toObjectRef } from '../../model/object.ts';
import { holdsSecretData, isSecret } from '../../model/secrets.ts';
import { type KeyValue, textOfValue, toKeyValue } from '../../model/typed-value.ts';
import { pathStartsWith } from '../../model/value-path.ts';
import type { LayerIndex } from '../placement/layer-index.ts';
import type { LayerEdit, Placement } from '../placement/place-changes.ts';
import { patchListOf } from '../placement/wanted-change.ts';
import type { Difference } from './compare-objects.ts';
import type { Mismatch } from './trial-builds.ts';

/** What to give up: one edit of a layer, or else the placement's method. */
export interface Cause {
  placement: Placement;
  edit?: LayerEdit;
  obstacle: Obstacle;
}

type Suspect = Omit<Cause, 'obstacle'>;

/**
 * Finds the edits that most likely caused a mismatch. `files` are the edited files that its build may read. A wrong guess
 * only costs a round or a needless patch, because the next trial checks everything again.
 */
export function findCauses(
  mismatch: Mismatch,
  placements: Placement[],
  files: Set<string>,
  index: LayerIndex,
): Cause[] {
  const { build } = mismatch.before;
  const inFiles = placements.flatMap((placement): Suspect[] => {
    const own = placement.wanted.target.build;
    const addsPatch =
      patchListOf(placement.method) && own.is === 'kustomization' && files.has(own.kustomization.file.path);
    const edits = placement.edits.filter(({ layer }) => files.has(layer.file.path));
    return [...edits.map((edit) => ({ placement, edit })), ...(addsPatch ? [{ placement }] : [])];
  });
  // A mismatch must always have a cause, or the run would end with no failed object.
  const suspects: Suspect[] = inFiles.length > 0 ? inFiles : placements.map((placement) => ({ placement }));
  const feeds = ({ placement: { wanted }, edit }: Suspect, position?: number) =>
    (edit ? index.usesOf(edit.layer, wanted.change).map(({ target }) => target) : [wanted.target]).some(
      (target) => target.build === build && (position === undefined || target.index === position),
    );
  const keyOf = ({ placement, edit }: Suspect) => edit?.edit.key ?? placement.wanted.change.key;

  if (mismatch.failure) {
    const { details } = mismatch.failure;
    const errorLines = 'errorLines' in details ? details.errorLines : 'cause' in details ? [String(details.cause)] : [];
    const errorText = errorLines.join('\n');
    return narrowDown(suspects, [
      feeds,
      (suspect) => errorText.includes(formatJsonPointer([keyOf(suspect)])),
      ({ edit }) => !edit && /patch/i.test(errorText),
      ({ edit }) => edit?.edit.action === 'remove',
    ]).map((suspect) => ({ ...suspect, obstacle: { is: 'trial fails', build: build.name, errorLines } }));
  }

  const ownPlacements = placements.filter(({ wanted }) => wanted.target.build === build);
  return mismatch.differences.flatMap((difference): Cause[] => {
    const obstacle = obstacleOf(difference, build.name);
    const unfulfilled = ownPlacements.find(
      ({ wanted: { target, change } }) =>
        target.index === difference.index && pathStartsWith(difference.path, fieldKeyPath(target.object.kind, change)),
    );
    // A patch with a `target` builds `key: null` as the string "null". Another patch of the build may still do.
    const badDeletion =
      difference.actual === 'null' ? unfulfilled?.edits.find(({ edit }) => edit.value === null) : undefined;
    if (unfulfilled) return [{ placement: unfulfilled, edit: badDeletion, obstacle }];
    const hasValue = (text: unknown, value: KeyValue) =>
      Boolean(value) && String(text).includes(String(textOfValue(value)));
    return narrowDown(suspects, [
      (suspect) => {
        const { from, to } = suspect.placement.wanted.change;
        return (
          keyOf(suspect) === difference.path.at(-1) ||
          hasValue(difference.actual, to) ||
          hasValue(difference.expected, from)
        );
      },
      (suspect) => feeds(suspect, difference.index),
      (suspect) => keyOf(suspect) === difference.path.at(-1),
    ]).map((suspect) => {
      const own = suspect.placement.wanted.target.build;
      const isIncluded = !suspect.edit && own !== build && own.is === 'kustomization' && build.is === 'kustomization';
      return { ...suspect, obstacle: isIncluded ? { is: 'included', build: own.name, by: build.name } : obstacle };
    });
  });
}

/** Applies each test that leaves at least one suspect. */
function narrowDown(suspects: Suspect[], tests: ((suspect: Suspect) => boolean)[]): Suspect[] {
  return tests.reduce((remaining, test) => {
    const passing = remaining.filter((suspect) => test(suspect));
    return passing.length > 0 ? passing : remaining;
  }, suspects);
}

/** Only annotations and labels are shown with their values, as any other field may hold a password. */
function obstacleOf({ object, path, expected, actual }: Difference, build: string): Obstacle {
  const isMetadata = isAnnotationMapName(path.at(-2)) || path.at(-2) === 'labels';
  const asText = (value: unknown) => (value === null ? 'null' : textOfValue(toKeyValue(value)));
  const values = { expected: asText(expected), actual: asText(actual) };
  const isShown =
    isMetadata &&
    !isSecret(object) &&
    !Object.values(values).some((value) => holdsSecretData(object, String(path.at(-1)), value));
  return { is: 'trial differs', build, object: toObjectRef(object), path, values: isShown ? values : undefined };
}
