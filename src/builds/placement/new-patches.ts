import { formatYaml } from '../../formats/yaml.ts';
import { formatJsonPointer } from '../../manifests/nested/json-pointer.ts';
import { pathOfFirstList } from '../../model/annotation-maps/path.ts';
import { type Change, fieldKeyPath, objectAfterChanges, toMergePatch } from '../../model/change.ts';
import { apiGroupOf, getFieldByPath, type KubeObject, type Metadata } from '../../model/object.ts';
import { typeOfValue } from '../../model/typed-value.ts';
import { sharesValueWithOtherMaps } from './layer-index.ts';
import type { Placement } from './place-changes.ts';
import type { TakeName } from './transformer-names.ts';
import type { PatchList } from './wanted-change.ts';

/** Kustomize keeps an object's earlier names in annotations that begin with this, until the build ends. */
const INTERNAL = 'internal.config.kubernetes.io/';

export const LINE_BREAK_COMMENT = '# This line keeps the line break above.';

/**
 * A patch must name an object as it is when the patch runs: before the kustomization's own prefix, namespace and hash.
 * This entry makes kustomize itself tell that, by copying each object's metadata to a field of the output.
 */
export function probeEntry(list: PatchList): unknown {
  const patch = JSON.stringify([{ op: 'copy', from: '/metadata', path: `/${probeField(list)}` }]);
  return listEntry(list, probeField(list), { target: { name: '.*' }, patch });
}

/** An object of a build with the probe, with the metadata that a patch finds. */
export function objectAsPatched(probed: KubeObject, list: PatchList): KubeObject {
  return { ...probed, metadata: (probed[probeField(list)] as Metadata | undefined) ?? probed.metadata };
}

/**
 * The entries that make the changes in one object. `object` and `others` are as the patch finds them.
 *
 * A strategic merge patch reads best. It gets no `target`, because kustomize then writes `key: null` as the string "null".
 * A JSON patch is needed for a map in a list, for a list that is replaced, for a value that other maps share, and if the name alone also matches another object.
 */
export function patchEntries(
  list: PatchList,
  object: KubeObject,
  others: KubeObject[],
  placements: Placement[],
  takeName: TakeName,
): unknown[] {
  const { apiVersion, kind } = object;
  const { name, namespace } = object.metadata;
  const sameKind = others.filter((other) => other.kind === kind);
  const isOwnId = (id: ObjectId) => id.name === name && id.namespace === (namespace ?? 'default');
  const isAmbiguous = sameKind.some((other) => idsOf(other).some(isOwnId) && other.apiVersion === apiVersion);
  const needsJsonPatch = ({ wanted, method }: Placement) =>
    method.startsWith('json') ||
    isAmbiguous ||
    typeOfValue(wanted.change.from) === 'list' ||
    pathOfFirstList(fieldKeyPath(kind, wanted.change)) ||
    sharesValueWithOtherMaps(wanted);
  const forJsonPatch = placements.filter(needsJsonPatch).map(({ wanted }) => wanted.change);
  const forMergePatch = placements
    .map(({ wanted }) => wanted.change)
    .filter((change) => !forJsonPatch.includes(change));

  const patches: object[] = [];
  if (forMergePatch.length > 0) {
    const { metadata, ...rest } = toMergePatch(kind, forMergePatch);
    patches.push({
      patch: asText({ apiVersion, kind, metadata: { name, ...(namespace && { namespace }), ...metadata }, ...rest }),
    });
  }
  if (forJsonPatch.length > 0)
    patches.push({ target: targetOf(object, sameKind), patch: asText(operations(object, forJsonPatch)) });
  const entryName = `${kind}-${name}`.toLowerCase();
  return patches.map((patch) => listEntry(list, takeName(entryName), patch));
}

function probeField(list: PatchList): string {
  return `annotate-where-${list}`;
}

function listEntry(list: PatchList, name: string, patch: object): unknown {
  if (list === 'patches') return patch;
  return asText({ apiVersion: 'builtin', kind: 'PatchTransformer', metadata: { name }, ...patch });
}

/** Kustomize trims a patch, so a `|` block at its end would lose its last line break. */
function asText(value: object): string {
  const lastValue = (inner: unknown): unknown =>
    typeof inner === 'object' && inner ? lastValue(Object.values(inner).at(-1)) : inner;
  const text = formatYaml(value);
  return String(lastValue(value)).endsWith('\n') ? `${text}${LINE_BREAK_COMMENT}` : text.trimEnd();
}

interface ObjectId {
  name: string;
  namespace: string;
}

/** Every name that the object has had in the build. A patch finds it by any of them. */
function idsOf({ metadata: { name, namespace = 'default', annotations = {} } }: KubeObject): ObjectId[] {
  const namespaces = annotations[`${INTERNAL}previousNamespaces`]?.split(',') ?? [];
  const names = annotations[`${INTERNAL}previousNames`]?.split(',') ?? [];
  return [
    ...names.map((earlier, index) => ({ name: earlier, namespace: namespaces[index] ?? 'default' })),
    { name, namespace },
  ];
}

/** A target also matches an object by the name that it had before any prefix or suffix, as when one base is included with and without a prefix. */
function targetOf({ apiVersion, kind, metadata }: KubeObject, sameKind: KubeObject[]): object {
  const { name, namespace } = metadata;
  const sameName = sameKind.filter((other) => {
    const ids = idsOf(other);
    return ids.some((id) => id.name === name) && (!namespace || ids.some((id) => id.namespace === namespace));
  });
  const sameNameAndVersion = sameName.filter((other) => other.apiVersion === apiVersion);
  const selectors = { labelSelector: new Set<string>(), annotationSelector: new Set<string>() };
  for (const other of sameNameAndVersion) {
    const [label, annotation] = (['labels', 'annotations'] as const).map((map) =>
      Object.keys(other.metadata[map] ?? {}).find((key) => !Object.hasOwn(metadata[map] ?? {}, key)),
    );
    if (label) selectors.labelSelector.add(`!${label}`);
    else if (annotation) selectors.annotationSelector.add(`!${annotation}`);
  }
  const isDefaultNeeded = sameNameAndVersion.some((other) => other.metadata.namespace);
  return {
    // The fields of a target are regular expressions. An empty one matches everything, so the core group is `^$`.
    ...(sameNameAndVersion.length < sameName.length && {
      group: apiGroupOf(apiVersion) || '^$',
      version: apiVersion.split('/').at(-1),
    }),
    kind,
    name: name.replace(/[.*+?^${}()|[\]\\]/g, '\\$&'),
    ...((namespace || isDefaultNeeded) && { namespace: namespace ?? 'default' }),
    ...Object.fromEntries(
      Object.entries(selectors).flatMap(([field, terms]) => (terms.size > 0 ? [[field, [...terms].join()]] : [])),
    ),
  };
}

function operations(object: KubeObject, changes: Change[]): object[] {
  return changes.map((change, index) => {
    const path = fieldKeyPath(object.kind, change);
    if (change.to === null) return { op: 'remove', path: formatJsonPointer(path) };
    // `add` creates no parent maps, so it adds the first one that is missing.
    const before = objectAfterChanges(
      object,
      changes.slice(0, index).filter(({ to }) => to !== null),
    );
    const missing = path.findIndex((_, depth) => getFieldByPath(before, path.slice(0, depth + 1)) === undefined);
    const added = missing < 0 ? path : path.slice(0, missing + 1);
    return {
      op: 'add',
      path: formatJsonPointer(added),
      value: getFieldByPath(objectAfterChanges(before, [change]), added),
    };
  });
}
