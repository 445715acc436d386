/**
 * Writes manifests in the many ways that people write them. All choices come from `random`, which returns 0 to 1.
 * Each comment has its own number, so that a test can tell where it is after an edit.
 */
export function variedYaml(random) {
  const chance = (probability) => random() < probability;
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  const step = pick('  ', '  ', '    ');
  const indent = (lines, by = step) => lines.map((line) => line && by + line);
  let count = 0;
  let anchors;
  const comment = () => (chance(0.25) ? ` # note ${++count}` : '');
  const linesAbove = () => (chance(0.2) ? [pick('', `# above ${++count}`)] : []);
  const someKeys = () => {
    const keys = ['owner', 'old.io/a', 'team', 'old.io/b', 'x.io/c'].filter(() => chance(0.45));
    return chance(0.5) ? keys : keys.reverse();
  };

  /** An alias of an earlier node of this kind, or nothing. */
  const alias = (kind, probability) => anchors[kind].length > 0 && chance(probability) && `*${pick(...anchors[kind])}`;
  function anchor(kind, probability) {
    if (!anchors.areUsed || !chance(probability)) return '';
    anchors[kind].push(`${kind}${++count}`);
    return ` &${anchors[kind].at(-1)}`;
  }

  const scalar = () => pick('web', 'two words', "'it''s'", '"a: b"', '"9090"', '9090', 'true', '1.10', '"x\\ny"', '""');
  function inlineValue() {
    return alias('scalar', 0.15) || `${anchor('scalar', 0.08)} ${scalar()}`.trim();
  }

  function blockEntry(key, mayDelete) {
    const name = pick(key, key, key, `"${key}"`, `'${key}'`);
    if (mayDelete && chance(0.1)) return [`${name}:${pick(' null', ' ~', '')}${comment()}`];
    if (chance(0.8)) return [`${name}: ${inlineValue()}${comment()}`];
    if (chance(0.15)) return [`${name}: a long`, `${step}plain value`];
    return [
      `${name}:${anchor('scalar', 0.08)} ${pick('|', '|', '|-', '>', '>-')}${comment()}`,
      ...indent(['one', ...pick([], ['two'], ['', 'two'])]),
    ];
  }

  /** The entry `name` with a map of annotations as its value. */
  function map(name, mayDelete = false) {
    const whole = alias('map', 0.3);
    if (whole) return [`${name}: ${whole}${comment()}`];
    const merge = alias('map', 0.25);
    const keys = someKeys();
    if (keys.length === 0 && !merge) return [`${name}:${pick(' {}', ' null', '')}${comment()}`];
    const merges = merge ? [`<<: ${merge}`] : [];
    const head = `${name}:${anchor('map', 0.3)}`;
    if (chance(0.7)) {
      return [
        head + comment(),
        ...indent([...merges, ...keys.flatMap((key) => [...linesAbove(), ...blockEntry(key, mayDelete)])]),
      ];
    }
    const entries = [...merges, ...keys.map((key) => `${key}: ${inlineValue()}`)];
    const lastComma = pick('', '', ',');
    const padding = pick('', ' ');
    if (chance(0.6)) return [`${head} {${padding}${entries.join(', ')}${lastComma}${padding}}${comment()}`];
    const lines = entries.flatMap((entry, index) => [
      ...linesAbove(),
      `${entry}${index < entries.length - 1 ? ',' : lastComma}${comment()}`,
    ]);
    return [`${head} {`, ...indent([...lines, '}'])];
  }

  const parent = (name, lines) => [`${name}:`, ...indent(lines)];
  const listItem = (lines) => lines.map((line, index) => (index === 0 ? `- ${line}` : line && `  ${line}`));
  const list = (name, items) => [`${name}:`, ...indent(items.flatMap(listItem), pick('', step))];

  function metadata(mayDelete) {
    const parts = [() => [`name: app${++count}`], () => map('annotations', mayDelete)].filter(
      (_, index) => index === 0 || chance(0.9),
    );
    // Labels may use a map that the annotations use too, but they are never edited.
    const labels = () => (chance(0.3) ? [`labels: ${alias('map', 0.1) || '{app: web}'}`] : []);
    return parent('metadata', [...(chance(0.5) ? parts : parts.reverse()).flatMap((part) => part()), ...labels()]);
  }

  function deployment(mayDelete) {
    const head = ['apiVersion: apps/v1', 'kind: Deployment', ...metadata(mayDelete)];
    if (chance(0.4)) return head;
    return [
      ...head,
      ...parent('spec', parent('template', [...parent('metadata', map('annotations', mayDelete)), 'spec: {}'])),
    ];
  }

  const values = () => [
    ...map('podAnnotations', true),
    ...linesAbove(),
    ...parent('ingress', ['enabled: true', ...map('annotations', true)]),
  ];

  function jsonPatch() {
    const operations = someKeys().map((key) => {
      const op = pick('add', 'add', 'replace', 'remove');
      const fields = [
        ['op', op],
        ['path', `/metadata/annotations/${key.replace('/', '~1')}`],
      ];
      return op === 'remove' ? fields : [...fields, ['value', pick('"web"', '"a: b"', '9090')]];
    });
    if (operations.length === 0 || chance(0.4))
      operations.push([
        ['op', 'remove'],
        ['path', '/spec/replicas'],
      ]);
    if (chance(0.25)) {
      const asJson = (fields) =>
        Object.fromEntries(fields.map(([name, text]) => [name, name === 'value' ? JSON.parse(text) : text]));
      return JSON.stringify(operations.map(asJson), null, pick(0, 2)).split('\n');
    }
    return operations.flatMap((fields) => {
      const lines = fields.map(([name, text]) => `${name}: ${text}`);
      return [
        ...linesAbove(),
        ...listItem(chance(0.25) ? [`{${lines.join(', ')}}${comment()}`] : lines.map((line) => line + comment())),
      ];
    });
  }

  function withOwnAnchors(write) {
    const outer = anchors;
    anchors = { map: [], scalar: [], areUsed: chance(0.4) };
    const lines = write();
    anchors = outer;
    return lines;
  }

  function inString(name, write) {
    const lines = withOwnAnchors(write);
    if (chance(0.1)) return [`${name}: ${JSON.stringify(lines.join('\n') + pick('', '\n'))}`];
    return [`${name}: ${pick('|', '|-', '|-')}${comment()}`, ...indent(lines)];
  }

  const patch = () => inString('patch', chance(0.5) ? jsonPatch : () => deployment(true));
  const documents = [
    () => deployment(false),
    () => deployment(false),
    () => [...(anchors.areUsed ? map('x-common') : []), ...(chance(0.5) ? values() : deployment(false))],
    () => ['apiVersion: v1', 'kind: List', ...list('items', [deployment(false), deployment(false)])],
    () => [
      'apiVersion: kustomize.config.k8s.io/v1beta1',
      'kind: Kustomization',
      ...map('commonAnnotations'),
      ...list('patches', [patch(), [...patch(), 'target: {kind: Deployment}']]),
    ],
    () => [
      'apiVersion: argoproj.io/v1alpha1',
      'kind: Application',
      ...metadata(false),
      ...parent('spec', parent('source', parent('helm', inString('values', values)))),
    ],
  ];
  const text = Array.from({ length: pick(1, 1, 2) }, () => [...withOwnAnchors(pick(...documents)), ''].join('\n')).join(
    '---\n',
  );
  return (chance(0.1) ? text.trimEnd() : text).replaceAll('\n', pick('\n', '\n', '\r\n'));
}
