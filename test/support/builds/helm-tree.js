import { yamlWriter } from './choices.js';
import { PASSWORD } from './kustomize-tree.js';

/**
 * The ways in which charts fill an annotation map. `paths` are the maps in the values that feed it, `typed` the keys
 * whose names are in the template, and `scalars` those of them whose value comes from the values.
 */
const STYLES = [
  (own) => ({
    paths: [own],
    lines: [`{{- with .Values.${own} }}`, 'annotations:', '  {{- toYaml . | nindent INDENT }}', '{{- end }}'],
  }),
  (own) => ({ paths: [own], lines: ['annotations:', ...range(own)] }),
  (own) => ({
    paths: [own, 'commonAnnotations'],
    lines: [
      `annotations: {{- merge (dict) (.Values.${own} | default dict) (.Values.commonAnnotations | default dict) | toYaml | nindent INDENT }}`,
    ],
  }),
  (own) => ({ paths: [own], typed: ['old.io/typed'], lines: ['annotations:', '  old.io/typed: ada', ...range(own)] }),
  (own) => ({
    paths: [own],
    typed: ['contact'],
    scalars: ['contact'],
    lines: ['annotations:', '  contact: {{ .Values.contact | quote }}', ...range(own)],
  }),
];

function range(path) {
  return [`  {{- range $key, $value := .Values.${path} }}`, '  {{ $key }}: {{ $value | quote }}', '  {{- end }}'];
}

const OBJECTS = [
  { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
  { apiVersion: 'v1', kind: 'Service', name: 'front' },
  { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', name: 'edge' },
  { apiVersion: 'v1', kind: 'Secret', name: 'login' },
];

/**
 * A chart with a values file for each release. `feeds` has the style of each built map, by `name path`, and `values`
 * the content of each values file. A chart outside the repository has defaults that no edit can reach.
 */
export function generateHelmTree(choose) {
  const toYaml = yamlWriter(choose);
  const chart = choose.chance(0.25) ? '../chart' : 'charts/shop';
  const objects = choose.oneOrMore(OBJECTS, 0.6);
  const files = { [`${chart}/Chart.yaml`]: 'apiVersion: v2\nname: shop\nversion: 1.0.0\n' };
  const feeds = {};

  for (const { apiVersion, kind, name } of objects) {
    const block = (path, valuesPath, indent) => {
      const style = choose.pick([...STYLES.slice(0, 3), ...STYLES])(valuesPath);
      feeds[`${name} ${path}`] = style;
      return style.lines.map((line) => ' '.repeat(indent) + line.replace('INDENT', indent + 2));
    };
    feeds[`${name} metadata.labels`] = { paths: [`${name}.labels`], typed: ['app'] };
    files[`${chart}/templates/${name}.yaml`] = [
      `apiVersion: ${apiVersion}`,
      `kind: ${kind}`,
      'metadata:',
      `  name: {{ .Release.Name }}-${name}`,
      ...choose.some(['  namespace: {{ .Release.Namespace }}'], 0.8),
      '  labels:',
      `    app: ${name}`,
      ...range(`${name}.labels`).map((line) => `  ${line}`),
      ...block('metadata.annotations', `${name}.annotations`, 2),
      ...(kind === 'Secret' ? ['data:', '  password: {{ .Values.password | b64enc }}'] : []),
      ...(kind === 'Deployment'
        ? [
            'spec:',
            '  template:',
            '    metadata:',
            '      labels: {app: web}',
            ...block('spec.template.metadata.annotations', 'podAnnotations', 6),
          ]
        : []),
      '',
    ].join('\n');
  }

  const defaultsOf = (make) => (choose.chance(0.4) ? make() : {});
  const defaults = {
    contact: 'ada',
    commonAnnotations: defaultsOf(() => choose.annotations(0)),
    podAnnotations: defaultsOf(choose.annotations),
    ...Object.fromEntries(
      objects.map(({ name }) => [
        name,
        { annotations: defaultsOf(choose.annotations), labels: defaultsOf(choose.labels) },
      ]),
    ),
  };
  const overridesOf = (defaultMap) => {
    const deletions = choose.some(Object.keys(defaultMap), 0.2).map((key) => [key, null]);
    return { ...choose.annotations(), ...Object.fromEntries(deletions) };
  };
  const releaseValues = () => ({
    contact: choose.maybe(0.5, () => choose.pick(['ada', 'bob'])),
    commonAnnotations: choose.maybe(0.2, () => overridesOf(defaults.commonAnnotations)),
    password: PASSWORD,
    podAnnotations: choose.maybe(0.5, () => overridesOf(defaults.podAnnotations)),
    ...Object.fromEntries(
      choose
        .some(objects, 0.8)
        .map(({ name }) => [
          name,
          { annotations: overridesOf(defaults[name].annotations), labels: choose.maybe(0.5, choose.labels) },
        ]),
    ),
  });

  const releases = choose.pick([['prod'], ['prod'], ['prod', 'dev']]);
  const values = {
    [`${chart}/values.yaml`]: defaults,
    ...Object.fromEntries(releases.map((release) => [`${release}.yaml`, releaseValues()])),
  };
  for (const [file, content] of Object.entries(values)) files[file] = toYaml(content);

  const builds = releases.map((release) => {
    const command = `helm template ${release} ${chart} -n ${release} -f ${release}.yaml`;
    return { name: command, command, isNamed: true, valuesFiles: [`${chart}/values.yaml`, `${release}.yaml`] };
  });
  return { files, feeds, values, builds, args: builds.flatMap(({ command }) => ['--build', command]) };
}
