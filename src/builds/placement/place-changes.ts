import { setField } from '../../manifests/edit/changes-as-edit.ts';
import type { KeyEdit } from '../../manifests/edit/file-edit.ts';
import { describeNestedPath } from '../../manifests/nested/nested-path.ts';
import { type Change, currentValue, fieldKeyId, fieldKeyPath } from '../../model/change.ts';
import type { Obstacle } from '../../model/diagnostics/codes/source-edits.ts';
import { annotationsFieldFor, type FieldKey, isInMetadata } from '../../model/field.ts';
import { toObjectRef } from '../../model/object.ts';
import { type KeyValue, textOfValue } from '../../model/typed-value.ts';
import { groupBy } from '../../util/group-by.ts';
import { displayPath, isInFolder } from '../repository.ts';
import type { Layer } from '../trace/layer.ts';
import {
  holdsKey,
  type LayerIndex,
  type LayerUse,
  layerId,
  layersFor,
  sharesValueWithOtherMaps,
} from './layer-index.ts';
import { METHODS, type Method, type ObjectWithSources, patchListOf, type WantedChange } from './wanted-change.ts';

export interface LayerEdit {
  layer: Layer;
  edit: KeyEdit;
}

/** Where one change is written. It has an `obstacle` if there is no such place. */
export interface Placement {
  wanted: WantedChange;
  method: Method;
  edits: LayerEdit[];
  obstacle?: Obstacle;
  /** For a new patch: why the change is not made at its source. */
  obstacleAtSource?: Obstacle;
}

/** What earlier trials have ruled out, and why. */
export interface RuledOut {
  /** By `layerEditId`. */
  layerEdits: Map<string, Obstacle>;
  /** By real path. */
  files: Map<string, Obstacle>;
  /** The last method that has failed for a change. Those before it are ruled out too. */
  methods: Map<Change, { method: Method; obstacle: Obstacle }>;
}

interface Context {
  index: LayerIndex;
  ruledOut: RuledOut;
}

/** The edits that make a change, or what is in their way. */
type Attempt = LayerEdit[] | Obstacle;

export function layerEditId({ layer, edit }: LayerEdit): string {
  return `${layerId(layer)} ${edit.action} ${edit.key}`;
}

/** Chooses the place of each change. This is only a prediction, which a trial build must confirm. */
export function placeChanges(changes: WantedChange[], index: LayerIndex, ruledOut: RuledOut): Placement[] {
  return changes.map((wanted) => placeChange(wanted, { index, ruledOut }));
}

function placeChange(wanted: WantedChange, context: Context): Placement {
  const { target, change } = wanted;
  const failed = context.ruledOut.methods.get(change);
  const isAllowed = (method: Method) => !failed || METHODS.indexOf(method) > METHODS.indexOf(failed.method);
  const removals = change.to === null ? removeFromLayers(wanted, context) : [];
  const possible = removals.filter((attempt) => Array.isArray(attempt));

  const atSource = change.to === null ? (removals.find(isObstacle) ?? possible.flat()) : setAtSource(wanted, context);
  if (isAllowed('source') && !isObstacle(atSource)) return { wanted, method: 'source', edits: atSource };
  // A deletion will hide the key, so it leaves only the layers that feed nothing that keeps it.
  const isUnwanted = ({ layer }: LayerEdit) =>
    context.index.usesOf(layer, change).every((use) => valueWanted(use) === null);
  const edits = possible.filter((attempt) => attempt.every(isUnwanted)).flat();
  const obstacle = (failed?.obstacle ?? atSource) as Obstacle;
  if (obstacle.is === 'pod templates' || obstacle.is === 'encrypted')
    return { wanted, method: 'source', edits, obstacle };

  const override = isAllowed('override')
    ? firstPossible(overridingLayers(wanted, possible.flat()), wanted, context)
    : obstacle;
  if (!isObstacle(override)) return { wanted, method: 'override', edits: [...edits, ...override] };

  const lists = isSetAfterPatches(wanted) ? ['transformers'] : ['patches', 'transformers'];
  const method = METHODS.find((each) => isAllowed(each) && lists.includes(patchListOf(each) ?? ''));
  if (target.build.is === 'command' || !method) return { wanted, method: 'transformer', edits, obstacle };
  const blocked = context.ruledOut.files.get(target.build.kustomization.file.path);
  return { wanted, method, edits, obstacle: blocked, obstacleAtSource: isObstacle(atSource) ? atSource : obstacle };
}

/** One attempt for each layer that has a value for the key. If the key is renamed, that is done in the same entry. */
function removeFromLayers({ target, change, isNested }: WantedChange, context: Context): Attempt[] {
  const winner = target.trace.winnerOf(change);
  const holders = target.trace
    .layersOf(change)
    .filter((layer) => layer.deletedKeys.length === 0 || Object.hasOwn(layer.entries, change.key));
  const attempts = holders.map((layer): Attempt => {
    if (layer.kind === 'scalar') return { is: 'not found' };
    const renamed = renameInLayer(layer, target, change, context);
    if (renamed) return renamed;
    const key = keyInLayer(layer, target, change);
    const uses = context.index.usesOf(layer, change);
    const objections = uses.filter((use) => wins(layer, use) && valueWanted(use) !== null);
    const edits: LayerEdit[] = [{ layer, edit: { action: 'remove', key } }];
    // A deletion has nothing left to delete, and `op: remove` would then fail.
    for (const use of uses) {
      const layers = use.target.trace.layersOf(use.fieldKey);
      const keepsOtherValue = layers.some((other) => other !== layer && Object.hasOwn(other.entries, key));
      if (keepsOtherValue && !changeOf(use)) continue;
      for (const deletion of deletionsOf(use)) edits.push({ layer: deletion, edit: { action: 'remove', key } });
    }
    return findRuledOut(edits, context) ?? obstacleOf(layer, objections, isNested) ?? edits;
  });
  return winner ? attempts : [...attempts, notFound({ target, change })];
}

function notFound({ target, change }: Pick<WantedChange, 'target' | 'change'>): Obstacle {
  const values = layersFor(target, change).findLast(({ kind }) => kind === 'values');
  return {
    is: 'not found',
    values: values && { file: displayPath(values.file.path), path: describeNestedPath(values.nestedPath) },
  };
}

/** Renames the key in one layer, and each deletion of it. Returns nothing unless all that the layer feeds agrees. */
function renameInLayer(
  layer: Layer,
  target: ObjectWithSources,
  removal: Change,
  context: Context,
): LayerEdit[] | undefined {
  const addition = additionOfRename(target, removal);
  if (!addition || layer.kind === 'scalar' || target.trace.layersOf(addition).length > 0) return undefined;
  const { key: source } = removal;
  const { key } = addition;
  const uses = context.index.usesOf(layer, removal);
  const isWinner = target.trace.winnerOf(removal) === layer;
  const agrees = (use: LayerUse) => {
    const own = changeOf(use);
    const renamedTo = own && additionOfRename(use.target, own);
    if (renamedTo) return renamedTo.key === key && (!isWinner || !wins(layer, use) || renamedTo.to === addition.to);
    const newKeyUse = { ...use, fieldKey: { ...use.fieldKey, key } };
    return valueWanted(use) === null && deletionsOf(use).length > 0 && valueWanted(newKeyUse) === null;
  };
  if (!uses.every(agrees)) return undefined;

  const value = isWinner && addition.to !== layer.entries[source] ? textOfValue(addition.to) : undefined;
  // `op: replace` needs the key in a lower layer. Unless one is renamed too, `set` makes it an `op: add`.
  const isRenamedMap = (other: Layer) =>
    !other.jsonPatchField && Object.hasOwn(other.entries, source) && renameInLayer(other, target, removal, context);
  const mustAdd = layer.jsonPatchField === 'path' && !target.trace.layersOf(removal).some(isRenamedMap);
  const added = mustAdd ? (value ?? layer.entries[source]) : undefined;
  const edits = [layer, ...uses.flatMap(deletionsOf)].flatMap((each): LayerEdit[] => [
    { layer: each, edit: { action: 'remove', key: source } },
    each === layer && added !== undefined
      ? { layer, edit: { action: 'set', key, value: added } }
      : { layer: each, edit: { action: 'rename', key, source, value: each === layer ? value : undefined } },
  ]);
  return findRuledOut(edits, context) ? undefined : edits;
}

function additionOfRename({ changes }: ObjectWithSources, { field, key, to }: Change): Change | undefined {
  if (to !== null) return undefined;
  return changes.find((other) => other.field === field && other.renamed && other.source === key && other.from === null);
}

function setAtSource(wanted: WantedChange, context: Context): Attempt {
  const { target, change, selectedKeys } = wanted;
  const { trace } = target;
  const winner = trace.winnerOf(change);
  if (winner) return setInLayer(winner, wanted, context);
  if (change.from !== null) return notFound(wanted);

  const sourceKey = change.source === undefined ? undefined : { field: change.field, key: change.source };
  const sourceLayer = sourceKey && trace.winnerOf(sourceKey);
  const removal = sourceKey && changeOf({ target, fieldKey: sourceKey });
  const isRename = sourceLayer && removal && additionOfRename(target, removal) === change;
  const renamed = isRename && renameInLayer(sourceLayer, target, removal, context);
  if (renamed) return renamed;

  const layers = layersFor(target, change);
  const selecting = selectedKeys.map((key) => trace.winnerOf({ field: annotationsFieldFor(change.field), key }));
  const preferred = [
    sourceLayer,
    ...layers.filter(definesObject),
    ...selecting,
    ...layers.filter(({ kind }) => kind === 'values'),
  ];
  const possible = preferred.filter(
    (layer): layer is Layer => layer !== undefined && layer.kind !== 'scalar' && layers.includes(layer),
  );
  // Another place may do for a new key, so pod templates are no reason to give up.
  return firstPossible(possible, { ...wanted, isNested: true }, context);
}

/** The layers in which a value would hide those of the other layers. */
function overridingLayers({ target, change }: WantedChange, removals: LayerEdit[]): Layer[] {
  const { build, trace } = target;
  if (build.is === 'command') {
    // Only a `null` in the values that had the last word hides a default of the chart.
    const winner = trace.winnerOf(change);
    return winner?.kind === 'values' && removals.some(({ layer }) => layer === winner) ? [winner] : [];
  }
  const canHold = (layer: Layer) =>
    (layer.kind === 'strategic patch' && !sharesValueWithOtherMaps({ target, change })) ||
    (layer.kind === 'json patch' && (layer.jsonPatchField ? change.field !== 'spec' : change.to !== null));
  const { folder, file } = build.kustomization;
  const isLate = isSetAfterPatches({ target, change });
  const runsLateEnough = ({ nestedPath }: Layer) => !isLate || nestedPath[0]?.[0] === 'transformers';
  // The order of the patches is not known. One that an earlier run has added is the last one in the kustomization itself.
  const rank = (layer: Layer) =>
    layer === trace.winnerOf(change) ? 3 : layer.file.path === file.path ? 2 : Number(!layer.isAbsent);
  return layersFor(target, change)
    .filter((layer) => canHold(layer) && isInFolder(folder, layer.file.path) && runsLateEnough(layer))
    .sort((a, b) => rank(b) - rank(a) || layerId(b).localeCompare(layerId(a), 'en', { numeric: true }));
}

/** A kustomization applies its `commonAnnotations` and `labels` after its `patches`. */
function isSetAfterPatches({ target: { build, trace }, change }: Pick<WantedChange, 'target' | 'change'>): boolean {
  const isOwnCommon = ({ kind, file }: Layer) =>
    kind === 'common' && build.is === 'kustomization' && file.path === build.kustomization.file.path;
  return trace.layersOf(change).some(isOwnCommon);
}

function firstPossible(layers: Layer[], wanted: WantedChange, context: Context): Attempt {
  const attempts = layers.map((layer) => setInLayer(layer, wanted, context));
  const isEncrypted = (attempt: Attempt) => isObstacle(attempt) && attempt.is === 'encrypted';
  return attempts.find((attempt) => !isObstacle(attempt) || isEncrypted(attempt)) ?? attempts[0] ?? { is: 'not found' };
}

/** If the change is a removal, this writes a deletion. */
function setInLayer(layer: Layer, { target, change, isNested }: WantedChange, context: Context): Attempt {
  const key = keyInLayer(layer, target, change);
  const uses = context.index.usesOf(layer, change);
  const objections = uses.filter((use) => {
    if (valueWanted(use) === change.to) return false;
    if (holdsKey(layer, key)) return wins(layer, use);
    // All other layers come after the object's own manifest, so a value in one of them stays.
    const { trace } = use.target;
    const source = changeOf(use)?.source;
    const laterLayer =
      trace.winnerOf(use.fieldKey) ??
      (source === undefined ? undefined : trace.winnerOf({ ...use.fieldKey, key: source }));
    return !(definesObject(layer) && laterLayer && layerId(laterLayer) !== layerId(layer));
  });
  const canPatchOthers = objections.length > 0 && layer.kind === 'common' && target.build.is === 'kustomization';
  const othersGetPatches = canPatchOthers && holdsKey(layer, key) && replacementFor(layer, uses) === change.to;
  // With a `source`, a copy of `op: replace` would keep that `op`, although the lower layers lack the new key.
  const hasSource = !layer.jsonPatchField && change.source !== undefined && Object.hasOwn(layer.entries, change.source);
  const source = hasSource ? change.source : undefined;
  const edits: LayerEdit[] = [
    {
      layer,
      edit:
        change.field === 'spec'
          ? setField(key, change.to)
          : { action: 'set', key, value: textOfValue(change.to), source },
    },
  ];
  return findRuledOut(edits, context) ?? obstacleOf(layer, othersGetPatches ? [] : objections, isNested) ?? edits;
}

/** If every map that has its value from the layer gets a new one, this is the value that most of the objects get. */
function replacementFor(layer: Layer, uses: LayerUse[]): KeyValue | undefined {
  const fed = uses.filter((use) => wins(layer, use));
  if (!fed.every((use) => (changeOf(use)?.to ?? null) !== null)) return undefined;
  const countObjects = (some: LayerUse[]) => new Set(some.map(({ target }) => target)).size;
  return [...groupBy(fed, valueWanted)].sort(([, a], [, b]) => countObjects(b) - countObjects(a))[0]?.[0];
}

function obstacleOf(layer: Layer, objections: LayerUse[], isNested: boolean): Obstacle | undefined {
  const byIsOwnMap = groupBy(objections, ({ fieldKey }) => isInMetadata(fieldKey.field));
  const use = byIsOwnMap.get(true)?.[0] ?? objections[0];
  if (!use) return undefined;
  const isCommonAnnotations = layer.kind === 'common' && layer.nestedPath.at(-1)?.at(-1) === 'commonAnnotations';
  if (isCommonAnnotations && !isNested && !byIsOwnMap.has(true)) return { is: 'pod templates' };
  const { build, object } = use.target;
  return {
    is: 'shared',
    build: build.name,
    object: toObjectRef(object),
    path: fieldKeyPath(object.kind, use.fieldKey),
  };
}

function findRuledOut(edits: LayerEdit[], { ruledOut }: Context): Obstacle | undefined {
  return edits
    .map((edit) => ruledOut.files.get(edit.layer.file.path) ?? ruledOut.layerEdits.get(layerEditId(edit)))
    .find((obstacle) => obstacle !== undefined);
}

/** A scalar has its own name in its file, and a field below `spec` is written under its last name. */
function keyInLayer({ kind, entries }: Layer, { object }: ObjectWithSources, fieldKey: FieldKey): string {
  return String(kind === 'scalar' ? Object.keys(entries)[0] : fieldKeyPath(object.kind, fieldKey).at(-1));
}

function definesObject({ kind }: Layer): boolean {
  return kind === 'manifest' || kind === 'generator';
}

function isObstacle(attempt: Attempt): attempt is Obstacle {
  return !Array.isArray(attempt);
}

function wins(layer: Layer, { target, fieldKey }: LayerUse): boolean {
  return target.trace.winnerOf(fieldKey) === layer;
}

function deletionsOf({ target, fieldKey }: LayerUse): Layer[] {
  return target.trace
    .layersOf(fieldKey)
    .filter((layer) => layer.deletedKeys.includes(keyInLayer(layer, target, fieldKey)));
}

function changeOf({ target, fieldKey }: Omit<LayerUse, 'layer'>): Change | undefined {
  return target.changes.find((change) => fieldKeyId(change) === fieldKeyId(fieldKey));
}

function valueWanted(use: LayerUse): KeyValue {
  const change = changeOf(use);
  return change ? change.to : currentValue(use.target.object, use.fieldKey);
}
