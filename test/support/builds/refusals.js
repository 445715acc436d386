import { isDeepStrictEqual } from 'node:util';

/**
 * The reasons for which an object cannot be edited. Each has the words by which a message gives it, and a test of
 * whether it is true of one change. `maps` has every built map, as `{ build, object, path, map, changes }`.
 */
export const KUSTOMIZE_REFUSALS = {
  'commonAnnotations needs --nested': {
    words: /it is in commonAnnotations/,
    isTrue: ({ key }, { build }, { tree, job }) =>
      !job.isNested &&
      tree.included[build.name].some((folder) => key in (tree.kustomizations[folder].commonAnnotations ?? {})),
  },
  'the named build is the base of another': {
    words: /(overlays|regions)\/\w+/,
    isTrue: (_, { build }, { tree }) =>
      tree.builds.some(({ name, isNamed }) => !isNamed && tree.included[name].includes(build.name)),
  },
};

export const HELM_REFUSALS = {
  'typed in the template': {
    words: /no map in the repository's files/,
    isTrue({ key, to }, built, { tree }) {
      const { typed = [], scalars = [] } = styleOf(built, tree);
      return typed.includes(key) && (to === null || !scalars.includes(key));
    },
  },
  'the values also feed a map that must not change': {
    words: /also feeds/,
    isTrue({ key, to }, built, { tree, maps }) {
      const layers = layersOf(built, key, tree);
      const isShared = ({ file, path }) =>
        maps.some(
          (other) =>
            layersOf(other, key, tree).some((layer) => layer.file === file && layer.path === path) &&
            (to === null ? key in other.map : true) &&
            other.changes.find((change) => change.key === key)?.to !== to,
        );
      const holding = layers.filter(({ holdsKey }) => holdsKey);
      return holding.length > 0 ? holding.some(isShared) : layers.every(isShared);
    },
  },
  'only a chart outside the repository has the key or its map': {
    words: /no map in the repository's files/,
    isTrue({ key, from }, built, { tree }) {
      const layers = layersOf(built, key, tree).filter(({ holdsKey }) => holdsKey || from === null);
      return layers.length > 0 && layers.every(({ file }) => file.startsWith('../'));
    },
  },
};

const styleOf = ({ object, path }, tree) => tree.feeds[`${object.metadata.name.split('-')[1]} ${path}`] ?? {};

/** The places in the values files that can give a built map this key. */
function layersOf(built, key, tree) {
  const { paths = [], scalars = [] } = styleOf(built, tree);
  const isScalar = scalars.includes(key);
  return built.build.valuesFiles.flatMap((file) =>
    (isScalar ? [key] : paths).flatMap((path) => {
      const value = path.split('.').reduce((parent, name) => parent?.[name], tree.values[file]);
      return value === undefined ? [] : { file, path, holdsKey: isScalar || key in value };
    }),
  );
}

/** The name of a reason that the record gives and that is true of its object, if there is one. */
export function confirmedReason(record, refusals, context) {
  const ownMaps = context.maps.filter(({ build, object: { kind, metadata } }) =>
    isDeepStrictEqual(
      [build.name, kind, metadata.namespace, metadata.name],
      [record.build, record.kind, record.namespace, record.name],
    ),
  );
  return Object.keys(refusals).find((name) => {
    const { words, isTrue } = refusals[name];
    return (
      words.test(record.reason) &&
      ownMaps.some((built) => built.changes.some((change) => isTrue(change, built, context)))
    );
  });
}
