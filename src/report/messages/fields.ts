import type { FieldsCodes } from '../../model/diagnostics/codes/fields.ts';
import type { Messages } from './message.ts';

export const fieldsMessages: Messages<FieldsCodes> = {
  'fields-overlap': {
    severity: 'error',
    meaning: '`--set-field` replaces or removes a whole value, and another edit changes something inside it.',
    action: 'Put both changes into the one value, or run them as separate commands.',
    text: ({ path }) => `${path} is edited as a whole, and so is a part of it; keep one of the two edits`,
  },
  'field-holds-secret-data': {
    severity: 'error',
    meaning: "`--set-field` would replace or remove a Secret's data, which previews and journals must not hold.",
    action: 'Set a field that does not contain the data, or use `kubectl patch`.',
    text: ({ path }) => `${path} holds a Secret's data, which must not be shown or recorded; use kubectl patch`,
  },
  'field-holds-null': {
    severity: 'error',
    meaning: 'The old list or map contains a `null`. A merge patch cannot write one, so an undo could not restore it.',
    action: 'Set the fields inside the map one by one, or use `kubectl patch`.',
    text: ({ path }) => `${path} contains a null, which an undo could not restore; use kubectl patch`,
  },
  'removed-field-not-found': {
    severity: 'warning',
    meaning: 'No object has the field that `:=null` removes, but one has a field with a similar name.',
    action: 'Correct the name, if it is misspelled.',
    text: ({ path }) => `no object has the field ${path}, so there is nothing to remove`,
    hints: ({ similarName }) => [`Did you mean ${similarName}?`],
  },
  'string-expected': {
    severity: 'error',
    meaning: '`--set-field` would give an annotation or a label of the pod template a value that is not a string.',
    action: 'Put the value in double quotes.',
    text: ({ path }) => `${path} must be a string, like every annotation and label`,
  },
};
