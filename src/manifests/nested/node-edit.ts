import type { TextEdit } from '../edit/text-edits.ts';
import type { EditableCopy } from '../read/yaml-path.ts';

/** The edit of one YAML node: an annotation map, a JSON patch operation, or a string that contains YAML. */
export interface YamlNodeEdit {
  textEdits: TextEdit[];
  /** Makes the same edit in a copy of the parsed document. The edited text must later parse to that copy. */
  updateExpectedValue: (expected: EditableCopy) => void;
}
