import type { ValuePartsCodes } from '../../model/diagnostics/codes/value-parts.ts';
import type { Messages } from './message.ts';

export const valuePartsMessages: Messages<ValuePartsCodes> = {
  'last-item': {
    severity: 'error',
    meaning: '`--remove-item` would leave a list with no item. An empty allow-list lets everyone in.',
    action: 'Add another item with `--add-item`, or add `--allow-empty` to remove the key.',
    text: ({ key }) =>
      `this would remove the last item of ${key}, and an empty allow-list lets everyone in; to remove the key, use --allow-empty`,
  },
  'item-unusable': {
    severity: 'error',
    meaning:
      'A path in an item template finds an empty value or one with a comma, or two paths each find several values.',
    action: 'Make the path more exact, or use `--where` to leave such objects out.',
    text: ({ path, why }) =>
      ({
        empty: `{${path}} finds an empty value, and an item cannot be empty`,
        comma: `{${path}} finds a value with a comma, and an item cannot have one`,
        'several lists': `{${path}} is the second path that finds several values, but only one path of an item may`,
      })[why],
  },
  'no-items-found': {
    severity: 'warning',
    meaning: 'A path in an item template found no value in any selected object.',
    action: 'Check the spelling of the path, for example with `--show`.',
    text: ({ path }) => `{${path}} found no value in any selected object, so there was no list item to add or remove`,
    hints: () => ['Check the spelling of the path.'],
  },
  'value-not-json': {
    severity: 'error',
    meaning:
      'The edit names a member (a part of a JSON value), as in `KEY:PATH`, but the value of the key is not JSON.',
    action: 'Correct the whole value with `--set`, or select only the objects whose JSON has the member.',
    text: ({ key }) => `the value of ${key} is not JSON, so no member of it can be edited`,
  },
  'duplicate-member': {
    severity: 'error',
    meaning: 'A JSON object on the path has the same name twice, and programs differ in which one they read.',
    action: 'Remove one of the two with `--replace` or `--set` on the whole value.',
    text: ({ member }) => `${member} occurs twice in the value; remove one of the two first`,
  },
  'member-type-changes': {
    severity: 'error',
    meaning: 'A plain `=` or a `--replace` would change the type of a JSON member, such as a number to a string.',
    action: 'Use `--set KEY:PATH:=JSON`.',
    text: ({ member, type }) =>
      `${member} is ${describeType(type)}, and the edit would change its type; to write JSON, use ${member}:=JSON`,
  },
  'member-not-creatable': {
    severity: 'error',
    meaning: 'The path of a `--set` has an index that does not exist, or leads through something that is no object.',
    action: 'Correct the path, or set the whole parent with `:=`.',
    text: ({ member, parent }) =>
      parent
        ? `${member} cannot be set, because ${parent.member} is ${describeType(parent.type)} and not an object`
        : `${member} cannot be set, because there is no element at its index; to add an element, set the whole array`,
  },
  'part-of-secret-data': {
    severity: 'error',
    meaning: "The annotation contains a copy of a Secret's data, which no item edit or JSON path may read.",
    action: 'Leave this key or the Secrets out of the edit.',
    text: ({ key }) => `${key} holds a Secret's data, so no item or member of it can be read or edited`,
  },
  'patch-lacks-value': {
    severity: 'error',
    meaning: "An item or a member would create a key in a patch. That key would replace the base's whole value.",
    action: 'Use `-k`, which edits the built value, or select only what has the key with `--match KEY`.',
    text: ({ key }) =>
      `the patch has no ${key}, and a new one would replace all items or members in its base; use -k, or add --match ${key}`,
  },
  'json-broken': {
    severity: 'warning',
    meaning: 'A value is a JSON object or array, and the edit turns it into text that is not JSON.',
    action: 'Correct the edit. To change one member, use `KEY:PATH`.',
    text: ({ key }) => `${key} is JSON now, but its new value is not valid JSON`,
    hints: ({ key }) => [`To change one member and keep the rest, name it as in ${key}:.name.`],
  },
};

function describeType(type: string): string {
  return type === 'null' ? type : `${/^[ao]/.test(type) ? 'an' : 'a'} ${type}`;
}
