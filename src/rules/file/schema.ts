import { fileKeys, MAX_RULES, type Shape } from './keys.ts';

const ref = (name: string) => ({ $ref: `#/definitions/${name}` });

/** An editor takes 0080 or true for a number or a boolean, where the plugin reads text. */
const scalar = ['string', 'number', 'boolean'];

const shapes: Record<Shape, object> = {
  switch: {
    anyOf: [
      { type: 'boolean' },
      { enum: [0, 1] },
      { type: 'string', pattern: '^([01tTfF]|[tT][rR][uU][eE]|[fF][aA][lL][sS][eE])$' },
    ],
  },
  one: { type: scalar, pattern: '\\S' },
  several: { anyOf: [ref('one'), { type: 'array', minItems: 1, items: ref('one') }] },
  pairs: {
    anyOf: [
      ref('several'),
      {
        type: 'object',
        minProperties: 1,
        propertyNames: { pattern: '^[^=<]+$' },
        additionalProperties: { type: scalar },
      },
    ],
  },
};

const properties = [...fileKeys].map(([key, { description, value, shape }]) => [
  key,
  { description: value ? `${value}: ${description}` : description, allOf: [ref(shape)] },
]);

/** The JSON Schema of a rules file, for editors. It knows keys and shapes, and leaves the values to the plugin. */
export const rulesSchema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  $comment: 'Made by `npm run docs` from src/flags.ts.',
  title: 'Rules for kubectl annotate-where',
  type: 'object',
  required: ['rules'],
  additionalProperties: false,
  properties: {
    $schema: { type: 'string' },
    rules: { description: 'The rules, in order.', type: 'array', minItems: 1, maxItems: MAX_RULES, items: ref('rule') },
  },
  definitions: {
    rule: {
      type: 'object',
      minProperties: 1,
      dependencies: { name: { minProperties: 2 } },
      additionalProperties: false,
      properties: Object.fromEntries(properties),
    },
    ...shapes,
  },
};
