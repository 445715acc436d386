import { ANNOTATION_KEYS, LABEL_KEYS } from './choices.js';

const OWN = 'metadata.annotations';
const LABELS = 'metadata.labels';

/** Most of these are strings only in quotes. None is in a generated tree. */
const NEW_VALUES = ['zed', 'zed', 'on', '1.10', 'a: b #c', 'two\nlines'];

/** Every map of annotations or labels in a value, selectors too, as `[path, map]`. */
export function mapsIn(value, path = []) {
  if (typeof value !== 'object' || value === null) return [];
  const name = path.at(-1);
  if (['annotations', 'labels', 'matchLabels'].includes(name) || (name === 'selector' && !value.matchLabels)) {
    return [[path.join('.'), value]];
  }
  return Object.entries(value).flatMap(([key, child]) => mapsIn(child, [...path, key]));
}

/**
 * The model of the plugin: what a job makes of one built object. A job has `selects(annotations, object)`, and
 * `edit(annotations)` and `editLabels(annotations)`, which return the new values, with null for a removal.
 */
export function applyJob(job, object) {
  const edited = structuredClone(object);
  const { metadata } = edited;
  metadata.annotations ??= {};
  metadata.labels ??= {};
  const maps = mapsIn(edited).filter(([path]) => (job.isNested ? path.endsWith('annotations') : path === OWN));
  for (const [, map] of maps) {
    if (!job.selects(map, object)) continue;
    update(metadata.labels, job.editLabels?.(map));
    update(map, job.edit?.(map));
  }
  return edited;
}

function update(map, values = {}) {
  for (const [key, value] of Object.entries(values)) {
    if (value === null) delete map[key];
    else map[key] = value;
  }
}

/** What differs between two maps, with null for an absent key. */
export function changesBetween(before, after) {
  return Object.keys({ ...before, ...after })
    .map((key) => ({ key, from: before[key] ?? null, to: after[key] ?? null }))
    .filter(({ from, to }) => from !== to);
}

/** A job that selects some object like one of these. `moves` has the old key of each key that it renames or copies. */
export function generateJob(choose, objects) {
  const example = choose.pick(objects);
  const isNested = choose.chance(0.3);
  const maps = mapsIn(example).filter(([path]) => (isNested ? path.endsWith('annotations') : path === OWN));
  const entries = maps.flatMap(([, map]) => Object.entries(map));
  const [key, value] = choose.pick(entries) ?? ['owner', 'ada'];
  const otherKey = choose.pick([...ANNOTATION_KEYS.filter((other) => other !== key), 'added']);
  const newValue = choose.pick(NEW_VALUES);

  const hasKey = { args: ['--match', key], selects: (map) => key in map };
  const hasValue = { args: ['--match', `${key}=${value}`], selects: (map) => map[key] === value };
  const lacksKey = { args: ['--match', `!${otherKey}`], selects: (map) => !(otherKey in map) };
  const byKey = choose.pick([hasKey, hasValue]);
  const set = (name) => ({ args: ['--set', `${name}=${newValue}`], edit: () => ({ [name]: newValue }) });
  const move = (flag, target) => ({
    args: [flag, `${key}=${target}`],
    moves: { [target]: key },
    edit: (map) => (key in map ? { [target]: map[key], ...(flag === '--rename' && { [key]: null }) } : {}),
  });
  const labelKey = choose.pick([...LABEL_KEYS, 'cost']);

  const forAnyMap = [
    [hasValue, set(key)],
    [byKey, set(key)],
    [byKey, set(otherKey)],
    [byKey, { args: ['--remove', key], edit: () => ({ [key]: null }) }],
    [byKey, move('--rename', 'new.io/moved')],
    [byKey, move('--rename', otherKey)],
    [byKey, move('--copy', 'new.io/copy')],
    [prefixRename],
  ];
  const forOwnMap = [
    [lacksKey, set(otherKey)],
    [{ args: ['--all'] }, set(choose.pick([key, otherKey]))],
    [byKey, { args: ['--set-label', `${labelKey}=green`], editLabels: () => ({ [labelKey]: 'green' }) }],
    [byKey, { args: ['--remove-label', labelKey], editLabels: () => ({ [labelKey]: null }) }],
    [table(key, value, otherKey, labelKey)],
  ];
  const clauses = choose.pick(isNested ? forAnyMap : [...forAnyMap, ...forOwnMap]);
  return jobOf([...choose.some(narrowings(choose, example), 0.25), ...clauses], isNested);
}

/** Gives a third value to a key that an earlier job has written. */
export function followUpOf({ path, key, to }, isNested) {
  if (path === LABELS) {
    const selects = (_, { metadata }) => metadata.labels?.[key] === to;
    return jobOf(
      [
        {
          args: ['-l', `${key}=${to}`, '--set-label', `${key}=later`],
          selects,
          editLabels: () => ({ [key]: 'later' }),
        },
      ],
      false,
    );
  }
  const args = ['--match', `${key}=${to}`, '--set', `${key}=later`];
  return jobOf([{ args, selects: (map) => map[key] === to, edit: () => ({ [key]: 'later' }) }], isNested);
}

function jobOf(clauses, isNested) {
  const args = clauses.flatMap((clause) => clause.args);
  // --all is only for an edit with no other condition.
  const needless = args.includes('-l') ? '--all' : undefined;
  return {
    ...Object.assign({}, ...clauses),
    isNested,
    args: [...args.filter((arg) => arg !== needless), '--overwrite', ...(isNested ? ['--nested'] : [])],
    selects: (map, object) => clauses.every(({ selects }) => selects?.(map, object) ?? true),
  };
}

function narrowings(choose, { kind, metadata: { namespace, labels = {} } }) {
  const [label, value] = choose.pick(Object.entries(labels ?? {})) ?? [];
  return [
    { args: [kind.toLowerCase()], selects: (_, object) => object.kind === kind },
    namespace && { args: ['-n', namespace], selects: (_, { metadata }) => metadata.namespace === namespace },
    label && { args: ['-l', `${label}=${value}`], selects: (_, { metadata }) => metadata.labels?.[label] === value },
  ].filter(Boolean);
}

const isOld = (key) => key.startsWith('old.io/');
const prefixRename = {
  args: ['--match', 'old.io/*', '--rename', 'old.io/*=new.io/*'],
  moves: Object.fromEntries(ANNOTATION_KEYS.filter(isOld).map((key) => [key.replace('old', 'new'), key])),
  selects: (map) => Object.keys(map).some(isOld),
  edit: (map) =>
    Object.fromEntries(
      Object.keys(map)
        .filter(isOld)
        .flatMap((key) => [
          [key, null],
          [key.replace('old', 'new'), map[key]],
        ]),
    ),
};

/** A reorganisation: each old value of a key gives a new one, and decides a second key and a label. */
function table(key, value, otherKey, labelKey) {
  const rows = [
    { from: value, values: { [key]: 'first', [otherKey]: 'first-too' }, label: 'green' },
    { from: value === 'bob' ? 'ada' : 'bob', values: { [key]: 'second', [otherKey]: null } },
  ];
  const rowOf = (map) => rows.find(({ from }) => from === map[key]);
  const lines = rows.map(({ from, values, label }) => [from, values[key], values[otherKey] ?? '<none>', label]);
  return {
    args: ['--table', '../table.csv'],
    files: { '../table.csv': [[`match ${key}`, key, otherKey, `label ${labelKey}`], ...lines].join('\n') },
    selects: (map) => rowOf(map) !== undefined,
    edit: (map) => rowOf(map).values,
    editLabels: (map) => (rowOf(map).label ? { [labelKey]: rowOf(map).label } : {}),
  };
}
