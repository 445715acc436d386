export type Filter =
  | { type: 'and' | 'or'; operands: Filter[] }
  | { type: 'not'; operand: Filter }
  | { type: 'exists'; path: FieldPath }
  | { type: 'regex'; path: FieldPath; negated: boolean; test: (value: string) => boolean }
  | { type: 'compare'; operator: Operator; left: Operand; right: Operand };

export type Operator = '==' | '!=' | '<' | '<=' | '>' | '>=';

export type Operand = FieldPath | Literal;

export type Literal = string | number | boolean;

export type FieldPath = PathStep[];

export type PathStep =
  /** `nested` is how kubectl reads a dotted key, and is tried where the key itself is absent. */
  | { type: 'key'; key: string; nested?: string[] }
  /** Indexes or a slice, in JSONPath's notation, rebuilt from digits alone. */
  | { type: 'items'; subscript: string }
  | { type: 'children' }
  | { type: 'descendants' }
  | { type: 'filter'; filter: Filter };

export function isPath(operand: Operand): operand is FieldPath {
  return Array.isArray(operand);
}
