import { MAX_RULES, type RuleValueShape, ruleKeyDefinitions } from './keys.ts';

const definitionRef = (name: string) => ({ $ref: `#/definitions/${name}` });

/** The plugin reads every value as text, but an editor reads `0080` as a number and `true` as a boolean. */
const scalarTypes = ['string', 'number', 'boolean'];

const schemasByShape: Record<RuleValueShape, object> = {
  switch: {
    anyOf: [
      { type: 'boolean' },
      { enum: [0, 1] },
      { type: 'string', pattern: '^([01tTfF]|[tT][rR][uU][eE]|[fF][aA][lL][sS][eE])$' },
    ],
  },
  one: { type: scalarTypes, pattern: '\\S' },
  several: { anyOf: [definitionRef('one'), { type: 'array', minItems: 1, items: definitionRef('one') }] },
  pairs: {
    anyOf: [
      definitionRef('several'),
      {
        type: 'object',
        minProperties: 1,
        propertyNames: { pattern: '^[^=<]+$' },
        additionalProperties: { type: scalarTypes },
      },
    ],
  },
};

const properties = [...ruleKeyDefinitions].map(([key, { description, value, shape }]) => [
  key,
  { description: value ? `${value}: ${description}` : description, allOf: [definitionRef(shape)] },
]);

/** The JSON Schema of a rules file, for editors. It checks the keys and the form of their values. Only the plugin checks the values themselves. */
export const rulesSchema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  $comment: 'Made by `npm run docs` from src/flags.ts.',
  title: 'Rules for kubectl annotate-where',
  type: 'object',
  required: ['rules'],
  additionalProperties: false,
  properties: {
    $schema: { type: 'string' },
    rules: {
      description: 'The rules, in order.',
      type: 'array',
      minItems: 1,
      maxItems: MAX_RULES,
      items: definitionRef('rule'),
    },
  },
  definitions: {
    rule: {
      type: 'object',
      minProperties: 1,
      dependencies: { name: { minProperties: 2 } },
      additionalProperties: false,
      properties: Object.fromEntries(properties),
    },
    ...schemasByShape,
  },
};
