/** A parsed `--where` condition. */
export type WhereFilter =
  | { type: 'and' | 'or'; operands: WhereFilter[] }
  | { type: 'not'; operand: WhereFilter }
  | { type: 'exists'; path: FieldPath }
  | { type: 'regex'; path: FieldPath; negated: boolean; test: (value: string) => boolean }
  | { type: 'compare'; operator: ComparisonOperator; left: FilterOperand; right: FilterOperand };

export type ComparisonOperator = '==' | '!=' | '<' | '<=' | '>' | '>=';

export type FilterOperand = FieldPath | FilterLiteral;

export type FilterLiteral = string | number | boolean;

export type FieldPath = PathStep[];

export type PathStep =
  /** kubectl reads the key `a.b` as `b` inside `a`. `splitAtDots` is that path, which is tried if `key` is absent. */
  | { type: 'key'; key: string; splitAtDots?: string[] }
  /** List indexes or a slice, such as `0,2` or `1:3`. The text has only numbers, so it is safe for jsonpath-plus. */
  | { type: 'items'; subscript: string }
  | { type: 'children' }
  | { type: 'descendants' }
  | { type: 'filter'; filter: WhereFilter };

export function isFieldPath(operand: FilterOperand): operand is FieldPath {
  return Array.isArray(operand);
}
