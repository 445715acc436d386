export interface Flag {
  description: string;
  /** What `-h` shows in place of a description that needs more than one line. */
  summary?: string;
  short?: string;
  /** What the help shows in place of the value, such as `FILE`. A flag that needs no value is called a switch. */
  value?: string;
  /** The values that a switch accepts after `=`, as in `--dry-run=server`. The first one is used if there is no `=`. */
  modes?: string[];
  /** For a switch that accepts a free value after `=`, besides `true` and `false`: what the help shows in its place. */
  optionalValue?: string;
  choices?: string[];
  /** Whether the flag can be given several times to add values. Otherwise the last value is used, as in kubectl. */
  repeats?: true;
  /**
   * Makes a second value an error, with this hint. It is for flags where ignoring a value would skip part of the job.
   */
  hintIfRepeated?: string;
}

export const outputFormats = [
  'name',
  'wide',
  'json',
  'yaml',
  'jsonl',
  'csv',
  'sheet',
  'sarif',
  'github',
  'jsonpath',
] as const;

/** Every flag is defined here. The parser, the help, completion and docs/flags.md are all generated from this table. */
export const flagGroups = {
  Selection: {
    match: {
      value: 'CONDITION',
      repeats: true,
      summary: "Select by annotation: KEY=V, KEY, '!KEY'.",
      description:
        "Select by annotation: KEY=V, KEY!=V, KEY, '!KEY', 'KEY=~RE', 'KEY!~RE', 'KEY in (a,b)', 'KEY notin @FILE', 'KEY has V', 'KEY lacks V', '!PREFIX* except (KEY,KEY)'. KEY may have '*' anywhere, and a JSON path as in KEY:.a.b.",
    },
    where: {
      value: 'FILTER',
      repeats: true,
      description: "Select by any field, with a JSONPath predicate such as '@.spec.replicas > 3'.",
    },
    selector: { short: 'l', value: 'SELECTOR', repeats: true, description: 'A label selector.' },
    'field-selector': { value: 'SELECTOR', repeats: true, description: 'A field selector.' },
    namespace: {
      short: 'n',
      value: 'NAME',
      summary: 'The namespace to look in.',
      description: "The namespace to look in, instead of the context's namespace.",
    },
    'all-namespaces': { short: 'A', description: 'Look in every namespace.' },
    'namespace-selector': {
      value: 'SELECTOR',
      repeats: true,
      description: 'Look in every namespace whose labels match this label selector, and at no cluster-scoped object.',
    },
    all: { description: 'Allow an edit with no condition, which changes every object of the given types.' },
    'all-kinds': {
      description: 'Look at every kind that can be listed and patched, except Events. Cluster-scoped kinds need -A.',
    },
    'ignore-not-found': { description: 'Do not fail if a named object or type does not exist. Only print a note.' },
    'min-matches': { value: 'N', description: 'If fewer than N objects match, write nothing and exit 3.' },
    'max-matches': { value: 'N', description: 'If more than N objects match, write nothing and exit 3.' },
  },
  Edits: {
    set: {
      value: 'KEY=V',
      repeats: true,
      summary: 'Set an annotation.',
      description:
        'Set an annotation. KEY:PATH=V sets a member of a JSON value to a string, and KEY:PATH:=JSON to any JSON.',
    },
    remove: {
      value: 'KEY',
      repeats: true,
      summary: 'Remove an annotation.',
      description:
        'Remove an annotation, or with KEY:PATH a member of a JSON value. A * in KEY is any run of characters.',
    },
    rename: {
      value: 'OLD=NEW',
      repeats: true,
      summary: 'Rename a key.',
      description: "Rename a key. 'old.io/*=new.io/*' renames every key with that prefix.",
    },
    copy: {
      value: 'OLD=NEW',
      repeats: true,
      description: 'Copy an annotation to a new key. Prefixes work as in --rename.',
    },
    replace: {
      value: 'KEY=/RE/TEXT/FLAGS',
      repeats: true,
      description:
        'Replace what a regular expression matches in a value. TEXT may use $1. FLAGS are g and i. KEY may have * and :PATH.',
    },
    'add-item': {
      value: 'KEY=TEMPLATE',
      repeats: true,
      description:
        'Add an item to a comma-separated list, unless it is there. A {.path} adds each value that it finds.',
    },
    'remove-item': {
      value: 'KEY=TEMPLATE',
      repeats: true,
      description: 'Remove an item from a comma-separated list. The last item needs --allow-empty.',
    },
    map: {
      value: 'KEY=FILE',
      repeats: true,
      description:
        'Change values by a CSV or TSV file of old and new values. Only objects with a listed old value are selected.',
    },
    'set-from': {
      value: 'KEY=TEMPLATE',
      repeats: true,
      description: "Set an annotation from the object's fields, as in 'app={.metadata.name}'.",
    },
    'set-field': {
      value: '.spec.PATH=TEMPLATE',
      repeats: true,
      description: 'Set a field below spec to a string, or with PATH:=JSON to any value. PATH:=null removes it.',
    },
    inherit: {
      value: 'KEY',
      repeats: true,
      description: "Set an annotation to the value that the object's Namespace has.",
    },
    'set-label': { value: 'KEY=V', repeats: true, description: 'Set a label.' },
    'remove-label': { value: 'KEY', repeats: true, description: 'Remove a label.' },
    'to-label': { value: 'KEY[=LABEL]', repeats: true, description: "Copy an annotation's value to a label." },
    table: {
      value: 'FILE',
      hintIfRepeated: 'To use several tables, give each one its own rule in a --rules file.',
      description:
        'Select and edit objects by the rows of a CSV or TSV file, such as one made by -o sheet. Each object gets the first row that matches it.',
    },
    rules: {
      value: 'FILE',
      repeats: true,
      description: 'Run the rules of a YAML file in order, as one edit.',
    },
    'pod-template': {
      description: "Match and edit the annotations of a workload's pod template. An edit restarts the pods.",
    },
    nested: {
      description:
        'Match and edit each annotation map by itself, including those in templates, patches and Helm values.',
    },
    overwrite: {
      description:
        'Allow replacing the value of a label, or of an annotation that the selection does not name. With =false, only --replace, --map and the item edits may change an existing value.',
    },
    'allow-empty': {
      description:
        'Allow an empty value in an edit or in its --match. Without this flag, an empty value is treated as a mistake. Also lets --remove-item remove a key with its last item.',
    },
  },
  Running: {
    'dry-run': {
      modes: ['client', 'server', 'none'],
      summary: 'Show the changes and write nothing.',
      description: 'Show the changes and write nothing. With =server, the API server checks each patch.',
    },
    check: { description: 'Do a dry run, and exit 3 if anything would change or a query matches.' },
    'warnings-as-errors': {
      optionalValue: 'CODE,CODE',
      repeats: true,
      description:
        'Exit 1 if there is a warning. A warning that is known before the first write stops all writes. With codes, only those warnings count.',
    },
    interactive: {
      short: 'i',
      summary: 'Show the changes, and ask first.',
      description: 'Show the changes, and ask once before making them.',
    },
    'save-plan': { value: 'FILE', description: 'Do a dry run, and save the changes in a plan file for --apply-plan.' },
    'apply-plan': {
      value: 'FILE|ID',
      description:
        'Apply a saved plan, or finish a run that stopped early. Add a selection to take only some of its objects.',
    },
    limit: {
      value: 'N',
      description:
        'Change only the first N objects that need a change. To change the rest later, use --apply-plan with the run ID.',
    },
    batch: { value: 'N', description: 'Change N objects at a time, and continue only when they are healthy.' },
    timeout: { value: 'DURATION', description: 'How long to wait for each batch to be healthy (default 5m).' },
    'wait-for': {
      value: 'FILTER',
      hintIfRepeated: 'Join the conditions with && in one filter.',
      description: 'With --batch, an object is healthy when this --where filter is true for it.',
    },
    'keep-managers': {
      description: 'Keep each edited key owned by the server-side apply field manager that owned it before.',
    },
    concurrency: { value: 'N', description: 'How many patches to send at the same time (default 32).' },
    qps: { value: 'N', description: 'The maximum number of patches per second (default: no limit).' },
    'chunk-size': {
      value: 'N',
      description:
        'How many objects to request in each page of a list (default: 500, and more in a long list). 0 turns paging off.',
    },
    'field-manager': {
      value: 'NAME',
      description: 'The field manager that the server records for the changes (default kubectl-annotate-where).',
    },
  },
  History: {
    undo: {
      value: 'ID|FILE|last',
      summary: 'Undo a run, or its last step.',
      description:
        'Undo a run (ID), one step of a run (its journal FILE), or the last step on this server (last). Add a selection to undo only some objects.',
    },
    was: {
      value: 'CONDITION',
      repeats: true,
      description: 'With --undo or --inspect, take only the objects whose value before the run matches this condition.',
    },
    history: {
      description:
        'List the past runs that have a journal, newest first. With a type, a name or -n, only those that changed such an object.',
    },
    inspect: {
      value: 'FILE|ID',
      description: 'Show the changes of a plan or a past run. Only --history-namespace makes it contact a cluster.',
    },
    message: { value: 'TEXT', description: 'A note to store in the plan or the journal, such as a ticket number.' },
    journal: {
      value: 'FILE',
      description: 'Write the journal (the record that --undo needs) to this file instead of the state folder.',
    },
    'no-journal': { description: 'Keep no journal. The run cannot be undone.' },
    'history-namespace': {
      value: 'NS',
      description:
        'Also keep journals in each cluster, as Secrets in this namespace, and read past runs from there. The default is $KUBECTL_ANNOTATE_WHERE_HISTORY_NAMESPACE.',
    },
  },
  Manifests: {
    filename: {
      short: 'f',
      value: 'PATH',
      repeats: true,
      description:
        'A manifest, a folder of them, or - for standard input. Without --local or --in-place, the live objects that the manifests name are used.',
    },
    kustomize: {
      short: 'k',
      value: 'DIR',
      repeats: true,
      description: 'Like -f, for the objects that kubectl kustomize DIR builds.',
    },
    build: {
      value: 'COMMAND',
      repeats: true,
      description: "Like -k, for the objects that a shell command prints, such as 'helm template shop charts/shop'.",
    },
    recursive: {
      short: 'R',
      description: 'Read subfolders too. With -k, build each kustomization below DIR that no other one there includes.',
    },
    local: { description: 'Work on the manifests or the built objects, with no cluster, and print them as edited.' },
    'in-place': {
      description:
        'Like --local, but rewrite the files. With -k or --build, edit the source files, and prove the result with a second build.',
    },
  },
  Output: {
    output: {
      short: 'o',
      value: 'FORMAT',
      choices: [...outputFormats],
      description: `One of ${outputFormats.join(', ')}=TEMPLATE.`,
    },
    show: {
      value: 'KEY,.PATH',
      repeats: true,
      description:
        "Add columns for annotation keys, JSON members and field paths, as in owner,config:.timeout,.spec.replicas. '*' shows every key.",
    },
    'count-by': {
      value: 'KEY,.PATH',
      description:
        "Count the matching objects by the values of annotation keys and field paths. A single pattern, such as 'PREFIX*' or '*', counts the keys that match it.",
    },
    'no-headers': { description: 'Leave out the header row of a table.' },
    v: {
      short: 'v',
      value: 'LEVEL',
      description:
        'At level 1 or higher, list every object and warning in full, log each request (without credentials) and show stack traces.',
    },
    help: { short: 'h', description: 'Show the help. -h shows only the examples and the flags to know first.' },
    version: { description: 'Show the version.' },
  },
  Connection: {
    kubeconfig: { value: 'FILE', description: 'The kubeconfig to use, instead of KUBECONFIG.' },
    kuberc: { value: 'FILE', description: 'The kuberc whose credential plugin policy applies, instead of KUBERC.' },
    context: { value: 'NAME', description: 'The context to use.' },
    contexts: {
      value: 'NAME,PATTERN',
      repeats: true,
      description: "Run in several contexts, in this order, as in staging,'prod-*'.",
    },
    cluster: { value: 'NAME', description: "The kubeconfig's cluster to use." },
    user: { value: 'NAME', description: "The kubeconfig's user to use." },
    server: { short: 's', value: 'URL', description: "The API server's address." },
    token: { value: 'TOKEN', description: 'A bearer token.' },
    username: { value: 'NAME', description: 'A user name for basic authentication.' },
    password: { value: 'PASSWORD', description: 'A password for basic authentication.' },
    as: { value: 'USER', description: 'A user to impersonate.' },
    'as-group': { value: 'GROUP', repeats: true, description: 'A group to impersonate.' },
    'as-uid': { value: 'UID', description: 'A uid to impersonate.' },
    'certificate-authority': { value: 'FILE', description: "The authority that signed the server's certificate." },
    'client-certificate': { value: 'FILE', description: 'A client certificate.' },
    'client-key': { value: 'FILE', description: "The client certificate's key." },
    'insecure-skip-tls-verify': { description: "Do not check the server's certificate." },
    'tls-server-name': { value: 'NAME', description: "The name to expect in the server's certificate." },
    'request-timeout': {
      value: 'DURATION',
      description:
        'The time limit for each request, such as 10s, or 0 for none. By default, a request fails when the server sends nothing for 30s.',
    },
    'disable-compression': { description: 'Ask for replies without gzip.' },
    'cache-dir': {
      value: 'PATH',
      description:
        'Where to cache the resource types of each cluster. The default is KUBECACHEDIR, or else ~/.kube/cache.',
    },
  },
} satisfies Record<string, Record<string, Flag>>;

type FlagGroups = typeof flagGroups;
type FlagDefinitions = FlagGroups['Selection'] &
  FlagGroups['Edits'] &
  FlagGroups['Running'] &
  FlagGroups['History'] &
  FlagGroups['Manifests'] &
  FlagGroups['Output'] &
  FlagGroups['Connection'];

export type FlagName = keyof FlagDefinitions;

/** The ten flags that the help lists first, in the order in which a beginner needs them. */
export const mainFlags: FlagName[] = [
  'match',
  'selector',
  'namespace',
  'all-namespaces',
  'set',
  'remove',
  'rename',
  'dry-run',
  'interactive',
  'undo',
];

/** The flags that were given, and their values. */
export type Flags = {
  [Name in FlagName]?: FlagDefinitions[Name] extends { repeats: true }
    ? string[]
    : FlagDefinitions[Name] extends { value: string } | { modes: string[] }
      ? string
      : boolean;
};

/** The selection and edit flags that are also the keys of a rule. */
export type RuleKey = Exclude<keyof (FlagGroups['Selection'] & FlagGroups['Edits']), 'all-namespaces' | 'rules'>;

export const ruleKeys = Object.keys({ ...flagGroups.Selection, ...flagGroups.Edits }).filter(
  (name) => name !== 'all-namespaces' && name !== 'rules',
) as RuleKey[];

export const flagsByName: ReadonlyMap<string, Flag> = new Map(
  Object.values(flagGroups).flatMap((group) => Object.entries<Flag>(group)),
);

export function nameOfShortFlag(letter: string): string | undefined {
  return [...flagsByName].find(([, { short }]) => short === letter)?.[0];
}

/** The names of the flags in one group that are on the command line. */
export function givenFlagsInGroup(flags: Flags, group: keyof FlagGroups): FlagName[] {
  return (Object.keys(flagGroups[group]) as FlagName[]).filter((name) => flags[name] !== undefined);
}

/** What the help shows after the name of a flag, such as ` FILE` or `[=client|server|none]`. */
export function flagValuePlaceholder({ value, modes, optionalValue }: Flag): string {
  if (optionalValue) return `[=${optionalValue}]`;
  if (modes) return `[=${modes.join('|')}]`;
  return value ? ` ${value}` : '';
}
