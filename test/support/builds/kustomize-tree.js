import { ANNOTATION_KEYS, LABEL_KEYS, yamlWriter } from './choices.js';

export const PASSWORD = 'correct-horse-battery';

/** Stands for the file URL of the git repository in `../remote`, which is known only once the tree is on disk. */
export const REMOTE_URL = 'REMOTE_URL';
const REMOTE_BASE = '../remote/base';

const podTemplate = (name, annotations) => ({
  metadata: { labels: { app: name }, annotations },
  spec: { containers: [{ name: 'app', image: 'example.com/app:1' }] },
});

/** `nested` is the path of a second annotation map. No name is a part of another, so a built name tells its source. */
const KINDS = [
  {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    names: ['web', 'api'],
    nested: ['spec', 'template', 'metadata', 'annotations'],
    spec: (name, annotations) => ({
      selector: { matchLabels: { app: name } },
      template: podTemplate(name, annotations),
    }),
  },
  { apiVersion: 'v1', kind: 'Service', names: ['front', 'back'], spec: (name) => ({ selector: { app: name } }) },
  {
    apiVersion: 'batch/v1',
    kind: 'CronJob',
    names: ['sweep'],
    nested: ['spec', 'jobTemplate', 'spec', 'template', 'metadata', 'annotations'],
    spec: (name, annotations) => ({
      schedule: '@daily',
      jobTemplate: { spec: { template: podTemplate(name, annotations) } },
    }),
  },
  {
    apiVersion: 'gateway.networking.k8s.io/v1',
    kind: 'Gateway',
    names: ['edge.v1'],
    nested: ['spec', 'infrastructure', 'annotations'],
    spec: (_, annotations) => ({ gatewayClassName: 'public', infrastructure: annotations && { annotations } }),
  },
  { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', names: ['system:reader'] },
];
const GENERATORS = [
  { field: 'configMapGenerator', kind: 'ConfigMap', name: 'settings', literals: ['mode=fast'] },
  { field: 'secretGenerator', kind: 'Secret', name: 'login', literals: [`password=${PASSWORD}`] },
];
const SOURCE_NAMES = [...KINDS.flatMap(({ names }) => names), ...GENERATORS.map(({ name }) => name)];

/** The name that a built object has in its manifest or generator. */
export const sourceNameOf = (object) => SOURCE_NAMES.find((name) => object.metadata.name.includes(name));

/**
 * A repository of kustomizations, which may not build: a JSON patch can need a key that an earlier patch has removed.
 * `kustomizations` maps a folder to what its kustomization says, and `included` to every folder that it reads.
 */
export function generateKustomizeTree(choose) {
  const toYaml = yamlWriter(choose);
  const tree = { files: {}, kustomizations: {}, included: {}, replacesMaps: false, deletedKeys: new Set() };
  const unused = new Set(KINDS.flatMap((type) => type.names.map((name) => ({ ...type, name }))));
  const unusedGenerators = new Set(GENERATORS);

  function takeFrom(set) {
    const item = choose.pick([...set]);
    set.delete(item);
    return item;
  }

  /** Writes manifests, and returns their file names and what a patch needs to know of the objects. */
  function addManifests(folder, count) {
    const objects = Array.from({ length: Math.min(count, unused.size) }, () => ({
      ...takeFrom(unused),
      labels: choose.maybe(0.6, choose.labels),
      annotations: choose.maybe(0.8, () => choose.annotations(0.5)),
    }));
    const files = new Set();
    for (const { apiVersion, kind, name, labels, annotations, spec } of objects) {
      const metadata = { name, labels, annotations };
      const manifest = { apiVersion, kind, metadata, spec: spec?.(name, choose.maybe(0.6, choose.annotations)) };
      const isJson = choose.chance(0.1);
      const file = isJson ? `${files.size}.json` : choose.pick(['objects.yaml', `${kind.toLowerCase()}.yaml`]);
      const earlier = tree.files[`${folder}/${file}`];
      const text = isJson ? `${JSON.stringify(manifest, null, 2)}\n` : toYaml(manifest);
      tree.files[`${folder}/${file}`] = earlier ? `${earlier}---\n${text}` : text;
      files.add(file);
    }
    return { files: [...files], objects };
  }

  const generatorOptions = () => ({
    annotations: choose.annotations(),
    labels: choose.maybe(0.3, choose.labels),
    disableNameSuffixHash: choose.maybe(0.2, () => true),
  });

  function strategicPatch({ apiVersion, kind, name, nested }, hasTarget) {
    const withDeletion = (map, keys) => {
      // With a target, some versions of kustomize build `null` as a string.
      if (hasTarget || choose.chance(0.7)) return map;
      const key = choose.pick(keys);
      tree.deletedKeys.add(key);
      return { ...map, [key]: null };
    };
    const annotations = () => withDeletion(choose.annotations(0.15), ANNOTATION_KEYS);
    const labels = choose.maybe(0.3, () => withDeletion(choose.labels(0), LABEL_KEYS));
    const metadata = { name, labels, annotations: choose.maybe(labels ? 0.5 : 0.9, annotations) };
    const below = nested && choose.maybe(0.35, () => nested.reduceRight((map, key) => ({ [key]: map }), annotations()));
    return { apiVersion, kind, metadata, ...below };
  }

  function jsonPatch(object) {
    const field = object.labels && choose.chance(0.2) ? 'labels' : 'annotations';
    const entries = choose[field]();
    if (!object[field] || (field === 'annotations' && choose.chance(0.1))) {
      tree.replacesMaps = true;
      return [{ op: 'add', path: `/metadata/${field}`, value: entries }];
    }
    return Object.entries(entries).map(([key, value]) => {
      const op = key in object[field] ? choose.pick(['add', 'replace', 'replace', 'remove']) : 'add';
      if (op === 'remove') tree.deletedKeys.add(key);
      return { op, path: `/metadata/${field}/${key.replace('/', '~1')}`, value: op === 'remove' ? undefined : value };
    });
  }

  function patchOf(folder, objects, index) {
    const object = choose.pick(objects);
    const isJsonPatch = choose.chance(0.4);
    const hasTarget = isJsonPatch || choose.chance(0.3);
    const target = hasTarget ? { kind: object.kind, name: choose.maybe(0.7, () => object.name) } : undefined;
    const content = isJsonPatch ? jsonPatch(object) : strategicPatch(object, hasTarget);
    const isJson = isJsonPatch && choose.chance(0.2);
    const text = isJson ? `${JSON.stringify(content)}\n` : toYaml(content);
    if (choose.chance(0.5)) return { target, patch: choose.chance(0.5) ? text.trimEnd() : text };
    const path = `patch-${index}.${isJson ? 'json' : 'yaml'}`;
    tree.files[`${folder}/${path}`] = text;
    return { path, target };
  }

  /** Writes a kustomization with random patches and metadata, and returns what one that includes it needs to know. */
  function addKustomization(folder, { bases = [], components = [], manifests = 0, patched, ...fields }) {
    const own = addManifests(folder, manifests);
    const objects = [...bases.flatMap((base) => base.objects), ...own.objects];
    const generators = bases.flatMap((base) => base.generators);
    const relative = (other) =>
      other.folder === REMOTE_BASE
        ? `${REMOTE_URL}//base?ref=main`
        : `${'../'.repeat(folder.split('/').length)}${other.folder}`;
    const nonEmpty = (list) => (list.length > 0 ? list : undefined);
    const kustomization = {
      ...fields,
      resources: nonEmpty([...bases.map(relative), ...own.files]),
      components: nonEmpty(components.map(relative)),
    };

    if (generators.length > 0 && bases.length === 1 && choose.chance(0.25)) {
      const { field, name } = choose.pick(generators);
      kustomization[field] = [{ name, behavior: 'merge', options: choose.maybe(0.7, generatorOptions) }];
    } else if (manifests > 0 && unusedGenerators.size > 0 && choose.chance(0.45)) {
      const generator = takeFrom(unusedGenerators);
      const { field, name, literals } = generator;
      generators.push(generator);
      kustomization[field] = [{ name, literals, options: choose.maybe(0.6, generatorOptions) }];
      kustomization.generatorOptions = choose.maybe(0.4, generatorOptions);
    }

    const targets = patched ?? objects;
    const patchCount = choose.pick(patched ? [1, 1, 2] : bases.length > 0 ? [0, 1, 1, 2] : [0, 0, 0, 1]);
    // A patch with no target must match exactly one object.
    const isAmbiguous = new Set(targets).size < targets.length;
    kustomization.patches = nonEmpty(
      Array.from({ length: isAmbiguous ? 0 : patchCount }, (_, index) => patchOf(folder, targets, index)),
    );
    kustomization.commonAnnotations = choose.maybe(0.12, () => choose.annotations(0.1));
    kustomization.labels = choose.maybe(0.3, () => [
      {
        pairs: choose.labels(0.1),
        ...choose.pick([{}, {}, {}, { includeSelectors: true }, { includeTemplates: true }]),
      },
    ]);
    kustomization.commonLabels = choose.maybe(0.05, () => choose.labels(0));

    const text = toYaml(kustomization);
    tree.files[`${folder}/kustomization.yaml`] = choose.chance(0.1) ? text.replaceAll('\n', '\r\n') : text;
    tree.kustomizations[folder] = kustomization;
    tree.included[folder] = [folder, ...[...bases, ...components].flatMap((other) => tree.included[other.folder])];
    return { folder, objects, generators };
  }

  tree.hasRemoteBase = choose.chance(0.08);
  const base = addKustomization(tree.hasRemoteBase ? REMOTE_BASE : 'base', { manifests: choose.pick([2, 3, 3]) });
  const component = choose.maybe(0.4, () =>
    addKustomization('components/extra', {
      apiVersion: 'kustomize.config.k8s.io/v1alpha1',
      kind: 'Component',
      manifests: choose.pick([0, 1]),
      patched: base.objects,
    }),
  );
  const region = choose.maybe(0.25, () =>
    addKustomization('regions/eu', { bases: [base], nameSuffix: choose.maybe(0.5, () => '-eu') }),
  );
  const tenantsOf = (field) =>
    ['one', 'two'].map((name) =>
      addKustomization(`tenants/${name}`, { bases: [base], [field]: field === 'namespace' ? name : `${name}-` }),
    );

  for (const name of choose.pick([['prod'], ['prod', 'dev'], ['prod', 'dev'], ['prod', 'dev', 'test']])) {
    const hasTenants = name === 'prod' && choose.chance(0.25);
    // Namespaces alone would not keep two copies of a ClusterRole apart.
    const canUseNamespaces = base.objects.every(({ kind }) => kind !== 'ClusterRole') && choose.chance(0.5);
    addKustomization(`overlays/${name}`, {
      bases: hasTenants
        ? tenantsOf(canUseNamespaces ? 'namespace' : 'namePrefix')
        : [region && (name === 'prod' || choose.chance(0.5)) ? region : base],
      components: component && !hasTenants && choose.chance(0.7) ? [component] : [],
      manifests: choose.pick([0, 0, 1]),
      namespace: choose.maybe(hasTenants && canUseNamespaces ? 0 : 0.7, () => name),
      namePrefix: choose.maybe(0.4, () => `${name}-`),
      nameSuffix: choose.maybe(0.2, () => '-v2'),
    });
  }

  const folders = Object.keys(tree.kustomizations);
  const roots = folders.filter(
    (folder) =>
      tree.kustomizations[folder].kind !== 'Component' &&
      !folders.some((other) => other !== folder && tree.included[other].includes(folder)),
  );
  const namesAll = choose.chance(0.55);
  const named = namesAll ? roots : !tree.hasRemoteBase && choose.chance(0.08) ? ['base'] : choose.oneOrMore(roots, 0.2);
  return {
    ...tree,
    args: namesAll ? ['-k', '.', '-R'] : named.flatMap((folder) => ['-k', folder]),
    builds: [...new Set([...roots, ...named])].map((name) => ({
      name,
      command: `kubectl kustomize ${name}`,
      isNamed: named.includes(name),
    })),
  };
}
