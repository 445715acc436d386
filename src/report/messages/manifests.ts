import type { LeftoverDetails, ManifestsCodes } from '../../model/diagnostics/codes/manifests.ts';
import { countWithNoun, listFirstFew } from '../../text/wording.ts';
import type { Message, Messages } from './message.ts';

/** `where` ends the sentence "the key is on 2 lines ...". */
function leftoverWords(where: string, hint: string): Omit<Message<LeftoverDetails>, 'severity' | 'meaning' | 'action'> {
  return {
    text: ({ key, isOnlyKey }, count) =>
      `not searched: ${isOnlyKey ? key : 'a key that you select by'} is on ${countWithNoun(count, 'line')} ${where}`,
    detail: ({ key, isOnlyKey }) => (isOnlyKey ? undefined : `key ${key}`),
    hints: () => [hint],
    listsAll: true,
  };
}

export const manifestsMessages: Messages<ManifestsCodes> = {
  'unreadable-manifest': {
    severity: 'error',
    meaning: 'A file in a folder of `-f` looks like a manifest, but it cannot be read or parsed.',
    action: 'Correct the file, or name only the other files with `-f`.',
    text: (_, count) =>
      `cannot read ${countWithNoun(count, 'manifest file')}, so ${count === 1 ? 'its' : 'their'} objects were not searched`,
    detail: ({ cause }) => cause,
    hints: ({ causeHints }) => causeHints,
    listsAll: true,
  },
  'unparsed-file': {
    severity: 'warning',
    meaning: 'A file cannot be parsed as YAML or JSON. It seems to be a template, or the file of another tool.',
    action: 'Usually nothing. To search what a chart renders, give `helm template` to `--build`.',
    text: (_, count) =>
      `left alone ${countWithNoun(count, 'template or other file', 'templates or other files')} that cannot be parsed`,
    detail: ({ cause }) => cause,
    listsAll: true,
  },
  'text-file-not-searched': {
    severity: 'warning',
    meaning:
      'A file that is not a manifest cannot be read, or is over the size limit. It may hold a key that you select by.',
    action: 'If the file matters, search it with another tool, such as `grep`.',
    text: (_, count) => `did not look for the selected keys in ${countWithNoun(count, 'file')}`,
    detail: ({ cause }) => cause,
    hints: () => ['If such a file matters, search it with another tool, such as grep.'],
    listsAll: true,
  },
  'no-manifest-read': {
    severity: 'error',
    meaning: '`--check` found no manifest in its files, or in a pipe. The check fails, because it checked nothing.',
    action: 'Check the path, and that the command which builds the manifests succeeded.',
    text: ({ paths }) => {
      const names = paths.map((path) => (path === '-' ? 'standard input' : path));
      return `the check read no manifest from ${listFirstFew(names, 5)}`;
    },
    hints: () => ['Check the path, and that the command which builds the manifests succeeded.'],
  },
  'cache-folder-not-read': {
    severity: 'warning',
    meaning: '`-R` does not read folders that other tools download into, such as `node_modules` and `.terraform`.',
    action: 'To read such a folder, name it with `-f` or `-k`.',
    text: ({ folders }) => `the cache folders of other tools were not read: ${listFirstFew(folders, 3)}`,
    hints: () => ['To read such a folder, name it with -f or -k.'],
  },
  'name-not-in-manifests': {
    severity: 'warning or error',
    meaning: 'The command line names an object that none of the files has.',
    action: 'Check the name and the paths. With `--ignore-not-found`, this is only a warning.',
    text: ({ type, name }) => `${type} "${name}" is in none of the manifests`,
  },
  'type-not-in-manifests': {
    severity: 'warning',
    meaning: 'The command line names a resource type, and no object in the files has that type.',
    action: 'Check the spelling. Without a cluster, the short names of custom resources are unknown, so use the kind.',
    text: ({ type }) => `no manifest has the type "${type}"`,
  },
  'sops-encrypted-metadata': {
    severity: 'warning',
    meaning: 'SOPS has encrypted the annotations, labels or kind of an object, so conditions cannot read their values.',
    action: 'To search the file, pipe `sops decrypt` to `-f - --local`.',
    text: () => 'SOPS has encrypted its annotations, labels or kind, so their values cannot be matched',
    hints: () => ['To search the file, pipe sops decrypt to -f - --local.'],
  },
  'left-in-nested-map': {
    severity: 'warning',
    meaning:
      "A key that you select by is also in an annotation map that the run did not search, such as a pod template's or one in Helm values.",
    action: 'Add `--nested` to search and edit those maps too.',
    ...leftoverWords('in other annotation maps', 'To search and edit those maps too, use --nested.'),
  },
  'left-outside-object': {
    severity: 'warning',
    meaning:
      'A key that you select by is in an annotation map that belongs to no Kubernetes object, as in Helm values. A type, `-n`, `-l` or `--where` never selects such a map.',
    action: 'Run the command again with `--nested`, and with no type, `-n`, `-l` or `--where`.',
    ...leftoverWords(
      'in annotation maps outside any object',
      'To search and edit those maps, use --nested with no TYPE, -n, -l or --where.',
    ),
  },
  'left-in-embedded-yaml': {
    severity: 'warning or error',
    meaning:
      'A key that you select by is in an inline patch or in inline Helm values that cannot be parsed, or that have two objects with no `---` between them. With `--nested`, this is an error.',
    action: 'Edit those lines by hand.',
    ...leftoverWords('in inline patches or Helm values that do not parse', 'Edit those lines by hand.'),
  },
  'left-in-condition': {
    severity: 'warning',
    meaning:
      'A key that you select by is in a condition of a policy or a selector. A condition is never edited, because that would change which objects it matches.',
    action: 'If you change the key or its value, decide what the condition should match, and edit it by hand.',
    ...leftoverWords(
      'in conditions of policies or selectors',
      'No flag edits a condition, because that would change which objects it matches. If you change the key or its value, edit those lines by hand.',
    ),
  },
  'left-in-reference': {
    severity: 'warning',
    meaning: 'A key that you select by is named outside any annotation map, as in a field path, a policy or a script.',
    action: 'If you change the key or its value, edit those lines by hand.',
    ...leftoverWords(
      'in paths, selectors or other text',
      'No flag edits those lines. If you change the key or its value, edit them by hand.',
    ),
  },
  'left-in-template': {
    severity: 'warning or error',
    meaning:
      'A key that you select by is in a Helm template, or in another file that cannot be parsed. With `--nested`, this is an error.',
    action: 'Edit those lines by hand. To search what a chart renders, give `helm template` to `--build`.',
    ...leftoverWords(
      'in templates or other files that do not parse',
      'Edit those lines by hand. To search what a chart renders, give helm template to --build.',
    ),
  },
  'left-in-text-file': {
    severity: 'warning',
    meaning:
      'A key that you select by is in a text file that is not YAML or JSON, such as Terraform or Jsonnet code, a script or a manual.',
    action: 'If you change the key or its value, edit those lines by hand.',
    ...leftoverWords(
      'in files that are not YAML or JSON',
      'No flag edits those files. If you change the key or its value, edit them by hand.',
    ),
  },
};
