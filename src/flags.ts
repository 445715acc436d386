export interface Flag {
  description: string;
  short?: string;
  /** The placeholder of its value. A flag without one is a switch. */
  value?: string;
  /** A switch with modes, which can be given only after `=`. The first is what the bare switch means. */
  modes?: string[];
  choices?: string[];
  /** Whether each use adds a value. Otherwise the last one wins, as in kubectl. */
  repeats?: true;
  /** Set where a second value is refused, because dropping the first would drop a part of the job. It says what to do. */
  once?: string;
}

export const outputFormats = ['name', 'wide', 'json', 'yaml', 'jsonl', 'csv', 'sheet', 'jsonpath'] as const;

/** The one definition of the flags: parsing, help, completion and the reference are all made from it. */
export const flagGroups = {
  Selection: {
    match: {
      value: 'CONDITION',
      repeats: true,
      description:
        "Select by annotation: KEY=V, KEY!=V, KEY, '!KEY', 'KEY=~RE', 'KEY!~RE', 'KEY in (a,b)', 'KEY notin @FILE'. KEY may be 'PREFIX*'.",
    },
    where: {
      value: 'FILTER',
      repeats: true,
      description: "Select by any field, with a JSONPath predicate such as '@.spec.replicas > 3'.",
    },
    selector: { short: 'l', value: 'SELECTOR', repeats: true, description: 'A label selector.' },
    'field-selector': { value: 'SELECTOR', repeats: true, description: 'A field selector.' },
    namespace: { short: 'n', value: 'NAME', description: "The namespace to look in, in place of the context's." },
    'all-namespaces': { short: 'A', description: 'Look in every namespace.' },
    all: { description: 'Let an edit with no condition apply to every object of the types.' },
    'all-kinds': {
      description: 'Every kind that can be listed and patched, except Events. Cluster-scoped kinds need -A.',
    },
    'ignore-not-found': { description: 'Note a named object or type that does not exist, and do not fail for it.' },
    'min-matches': { value: 'N', description: 'With fewer matches, write nothing and exit 3.' },
    'max-matches': { value: 'N', description: 'With more matches, write nothing and exit 3.' },
  },
  Edits: {
    set: { value: 'KEY=V', repeats: true, description: 'Set an annotation.' },
    remove: { value: 'KEY', repeats: true, description: "Remove an annotation, or all with 'PREFIX*'." },
    rename: { value: 'OLD=NEW', repeats: true, description: "Move a key, or a prefix with 'old.io/*=new.io/*'." },
    copy: { value: 'OLD=NEW', repeats: true, description: 'Copy a key or a prefix.' },
    replace: {
      value: 'KEY=/RE/TEXT/FLAGS',
      repeats: true,
      description: 'Substitute in a value. TEXT takes $1; FLAGS are g and i.',
    },
    map: {
      value: 'KEY=FILE',
      repeats: true,
      description: 'Select and translate values with a CSV or TSV table of old and new.',
    },
    'set-from': {
      value: 'KEY=TEMPLATE',
      repeats: true,
      description: "Set an annotation from fields, as in 'app={.metadata.name}'.",
    },
    'set-field': { value: '.spec.PATH=TEMPLATE', repeats: true, description: 'Set one string field below spec.' },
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
      once: 'For several, give each a rule in a --rules file.',
      description: 'Select and edit by the rows of a CSV or TSV sheet. The first that fits wins. Reads back -o sheet.',
    },
    rules: {
      value: 'FILE',
      repeats: true,
      description: 'Run the rules of a YAML file in order, as one edit.',
    },
    'pod-template': {
      description: "Match and edit a workload's pod template. Pods restart.",
    },
    overwrite: {
      description:
        'Also replace values of labels, and of keys that the selection does not name. With =false, replace none except by --replace and --map.',
    },
    'allow-empty': { description: 'Accept an empty value, in --match or an edit, in a run that edits.' },
  },
  Running: {
    'dry-run': {
      modes: ['client', 'server', 'none'],
      description: 'Show the changes and write nothing. With =server, the API server checks each patch.',
    },
    check: { description: 'Do a dry run, and exit 3 if anything would change or a query matches.' },
    interactive: { short: 'i', description: 'Show the changes, and ask once before making them.' },
    'save-plan': { value: 'FILE', description: 'Do a dry run, and write its changes to a plan.' },
    'apply-plan': { value: 'FILE|ID', description: 'Apply a plan, or finish a run. A selection narrows it.' },
    limit: { value: 'N', description: 'Change only the first N objects that need it. The journal finishes the rest.' },
    batch: { value: 'N', description: 'Change N objects at a time, and go on only when they are healthy.' },
    timeout: { value: 'DURATION', description: 'How long to wait for each batch to be healthy (default 5m).' },
    'wait-for': {
      value: 'FILTER',
      once: 'Join the conditions with && in one filter.',
      description: 'With --batch, an object is healthy when this --where filter is true of it.',
    },
    'keep-managers': { description: 'Leave each edited key with the server-side applier that owned it.' },
    concurrency: { value: 'N', description: 'Patches in flight at once (default 32).' },
    qps: { value: 'N', description: 'The most patches in a second (default: no cap).' },
    'chunk-size': {
      value: 'N',
      description: 'Objects in each page of a list (default: 500, growing in a long list; 0 for one page).',
    },
    'field-manager': {
      value: 'NAME',
      description: 'The manager that the server credits (default kubectl-annotate-where).',
    },
  },
  History: {
    undo: {
      value: 'ID|FILE|last',
      description: 'Take back a run, one journal of it, or the last step on this server. A selection narrows it.',
    },
    was: {
      value: 'CONDITION',
      repeats: true,
      description: 'With --undo or --inspect, take only the objects whose value before the run fits this condition.',
    },
    history: { description: 'List the journalled runs, newest first.' },
    inspect: { value: 'FILE|ID', description: 'Show a plan or a run, with no cluster.' },
    message: { value: 'TEXT', description: 'A note to store in the plan or the journal, such as a ticket.' },
    journal: { value: 'FILE', description: 'Write the journal here, in place of the state folder.' },
    'no-journal': { description: 'Keep no journal. The run cannot be undone.' },
  },
  Manifests: {
    filename: {
      short: 'f',
      value: 'PATH',
      repeats: true,
      description: 'A manifest, a folder of them, or - for standard input. Alone, it names live objects.',
    },
    recursive: { short: 'R', description: 'Read subfolders too.' },
    local: { description: 'Work on the manifests themselves, with no cluster, and print them as edited.' },
    'in-place': { description: 'Like --local, but rewrite the files.' },
    nested: {
      description: 'Work on every annotation map in the files, as in patches and Helm values.',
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
      description: 'Add columns for keys, prefixes and paths, as in owner,.spec.replicas.',
    },
    'count-by': {
      value: 'KEY,.PATH',
      description: 'Count the matches by the values of keys and paths. A lone prefix counts the keys in use.',
    },
    'no-headers': { description: 'Leave out the header row of a table.' },
    v: {
      short: 'v',
      value: 'LEVEL',
      description: 'From 1, log each request, without credentials, and show stack traces.',
    },
    help: { short: 'h', description: 'Show the help.' },
    version: { description: 'Show the version.' },
  },
  Connection: {
    kubeconfig: { value: 'FILE', description: 'The kubeconfig to use, in place of KUBECONFIG.' },
    kuberc: { value: 'FILE', description: 'The kuberc whose credential plugin policy applies, in place of KUBERC.' },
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
      description: 'A limit on each request, such as 10s, or 0 for none (default: 30s of silence).',
    },
    'disable-compression': { description: 'Ask for replies without gzip.' },
    'cache-dir': { value: 'PATH', description: "Accepted for kubectl's sake. Nothing is cached." },
  },
} satisfies Record<string, Record<string, Flag>>;

type Groups = typeof flagGroups;
type Definitions = Groups['Selection'] &
  Groups['Edits'] &
  Groups['Running'] &
  Groups['History'] &
  Groups['Manifests'] &
  Groups['Output'] &
  Groups['Connection'];

export type FlagName = keyof Definitions;

/** The ten that the help puts first, in the order in which a beginner needs them. */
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
  [Name in FlagName]?: Definitions[Name] extends { repeats: true }
    ? string[]
    : Definitions[Name] extends { value: string } | { modes: string[] }
      ? string
      : boolean;
};

/** The flags that say what a rule is. */
export type RuleKey = Exclude<keyof (Groups['Selection'] & Groups['Edits']), 'all-namespaces' | 'rules'>;

export const ruleKeys = Object.keys({ ...flagGroups.Selection, ...flagGroups.Edits }).filter(
  (name) => name !== 'all-namespaces' && name !== 'rules',
) as RuleKey[];

export const flagsByName: ReadonlyMap<string, Flag> = new Map(
  Object.values(flagGroups).flatMap((group) => Object.entries<Flag>(group)),
);

export function nameOfShortFlag(letter: string): string | undefined {
  return [...flagsByName].find(([, { short }]) => short === letter)?.[0];
}

export function givenFlags(flags: Flags, group: keyof Groups): FlagName[] {
  return (Object.keys(flagGroups[group]) as FlagName[]).filter((name) => flags[name] !== undefined);
}

export function placeholder({ value, modes }: Flag): string {
  if (modes) return `[=${modes.join('|')}]`;
  return value ? ` ${value}` : '';
}
