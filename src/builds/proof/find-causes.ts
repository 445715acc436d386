import { formatJsonPointer } from '../../manifests/nested/json-pointer.ts';
import { isAnnotationMapName } from '../../model/annotation-maps/role.ts';
import { fieldKeyPath } from '../../model/change.ts';
import type { Obstacle } from '../../model/diagnostics/codes/source-edits.ts';
import { hasPodTemplate, podTemplatePath } from '../../model/field.ts';
import { toObjectRef } from '../../model/object.ts';
import { holdsSecretData, isSecret } from '../../model/secrets.ts';
import { type KeyValue, textOfValue, toKeyValue } from '../../model/typed-value.ts';
import { pathStartsWith } from '../../model/value-path.ts';
import type { Build } from '../build.ts';
import type { LayerIndex } from '../placement/layer-index.ts';
import type { LayerEdit, Placement } from '../placement/place-changes.ts';
import { patchListOf } from '../placement/wanted-change.ts';
import { type Difference, valueId } from './compare-objects.ts';
import { isolateCauses } from './isolate-causes.ts';
import type { Mismatch } from './trial-builds.ts';

/** What to give up: one edit of a layer, or else the placement's method. */
export interface Cause {
  placement: Placement;
  edit?: LayerEdit;
  obstacle: Obstacle;
}

type Suspect = Omit<Cause, 'obstacle'>;

/** Runs a build with only these edits. Returns nothing if they cannot be made alone. */
export type TrialOfEdits = (build: Build, edits: LayerEdit[]) => Promise<Mismatch | undefined>;

/** Stands for a failure of the build, beside the `valueId` of each value that differs. */
const FAILURE = 'failure';

/**
 * Finds the edits that caused a mismatch. `files` are the edited files that its build may read.
 *
 * For a kustomization this is a guess. A wrong one only costs a round or a needless patch, because the next trial checks
 * everything again. A command can get no patch, so the cause becomes the user's error, and trials must confirm it.
 */
export async function findCauses(
  mismatch: Mismatch,
  placements: Placement[],
  files: Set<string>,
  index: LayerIndex,
  tryEdits: TrialOfEdits,
): Promise<Cause[]> {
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
  const ownPlacements = placements.filter(({ wanted }) => wanted.target.build === build);
  const placementFor = (difference: Difference) =>
    ownPlacements.find(
      ({ wanted: { target, change } }) =>
        target.index === difference.index && pathStartsWith(difference.path, fieldKeyPath(target.object.kind, change)),
    );
  const sideEffectsOf = ({ failure, differences }: Mismatch) =>
    failure
      ? [FAILURE]
      : differences.filter((difference) => !placementFor(difference)).map(({ index, path }) => valueId(index, path));

  const edits = suspects.flatMap(({ edit }) => edit ?? []);
  const sideEffects = sideEffectsOf(mismatch);
  const isolated =
    build.is === 'command' && edits.length === suspects.length && sideEffects.length > 0
      ? await isolateCauses(edits, sideEffects, async (some) => {
          const trial = await tryEdits(build, some);
          return trial ? sideEffectsOf(trial) : [];
        })
      : undefined;
  const blame = (sideEffect: string, guesses: ((suspect: Suspect) => boolean)[]) =>
    isolated
      ? suspects.filter(({ edit }) => isolated.get(sideEffect)?.includes(edit as LayerEdit))
      : narrowDown(suspects, guesses);

  if (mismatch.failure) {
    const { details } = mismatch.failure;
    const errorLines = 'errorLines' in details ? details.errorLines : 'cause' in details ? [String(details.cause)] : [];
    const errorText = errorLines.join('\n');
    return blame(FAILURE, [
      feeds,
      (suspect) => errorText.includes(formatJsonPointer([keyOf(suspect)])),
      ({ edit }) => !edit && /patch/i.test(errorText),
      ({ edit }) => edit?.edit.action === 'remove',
    ]).map((suspect) => ({ ...suspect, obstacle: { is: 'trial fails', build: build.name, errorLines } }));
  }

  return mismatch.differences.flatMap((difference): Cause[] => {
    const unfulfilled = placementFor(difference);
    const obstacle = obstacleOf(difference, build.name, !unfulfilled);
    // A patch with a `target` builds `key: null` as the string "null". Another patch of the build may still do.
    const badDeletion =
      difference.actual === 'null' ? unfulfilled?.edits.find(({ edit }) => edit.value === null) : undefined;
    if (unfulfilled) return [{ placement: unfulfilled, edit: badDeletion, obstacle }];
    const hasValue = (text: unknown, value: KeyValue) =>
      Boolean(value) && String(text).includes(String(textOfValue(value)));
    return blame(valueId(difference.index, difference.path), [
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
function obstacleOf({ object, path, expected, actual }: Difference, build: string, isSideEffect: boolean): Obstacle {
  const isMetadata = isAnnotationMapName(path.at(-2)) || path.at(-2) === 'labels';
  const asText = (value: unknown) => (value === null ? 'null' : textOfValue(toKeyValue(value)));
  const values = { expected: asText(expected), actual: asText(actual) };
  const isShown =
    isMetadata &&
    !isSecret(object) &&
    !Object.values(values).some((value) => holdsSecretData(object, String(path.at(-1)), value));
  const differing = { build, object: toObjectRef(object), path, values: isShown ? values : undefined };
  if (!isSideEffect) return { is: 'trial differs', ...differing };
  // A CronJob starts new pods for each run anyway, and the template of a Job cannot change.
  const restartsPods =
    hasPodTemplate(object) &&
    !['CronJob', 'Job'].includes(object.kind) &&
    pathStartsWith(path, podTemplatePath(object.kind));
  return { is: 'side effect', ...differing, restartsPods };
}
