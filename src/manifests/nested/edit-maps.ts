import type { Change } from '../../model/change.ts';
import { type Reason, reason } from '../../model/diagnostics/diagnostic.ts';
import { groupBy } from '../../util/group-by.ts';
import { createYamlEditContext, type YamlEditContext } from '../edit/edit-map.ts';
import { EditRefusedError } from '../edit/edit-refused.ts';
import { type FragmentEdit, smallestFragmentAround } from '../edit/fragment.ts';
import { applyTextEdits, shiftTextEdits } from '../edit/text-edits.ts';
import type { SourceDocument } from '../read/documents.ts';
import { valueAtPath, type YamlPath } from '../read/yaml-path.ts';
import type { AnnotationMap } from './annotation-maps.ts';
import { replaceEmbeddedYaml } from './edit-embedded.ts';
import { editJsonPatchOperation } from './edit-json-patch.ts';
import { editAnnotationMapNode } from './edit-map-node.ts';
import type { NestedPath } from './nested-path.ts';
import type { YamlNodeEdit } from './node-edit.ts';
import { applyAndVerifyEdits } from './verify-edits.ts';
import type { YamlLocator } from './yaml-locator.ts';

/** The changes to make in one annotation map. */
export interface AnnotationMapEdit {
  source: SourceDocument;
  map: AnnotationMap;
  /** The path to the map, starting at `source`. It differs from the map's own path if `source` is YAML inside a string. */
  nestedPath: NestedPath;
  changes: Change[];
  /** Whether the map is an object's own `metadata.annotations`, in which kubectl accepts only strings. */
  isObjectAnnotations: boolean;
}

/** The edit of one node of a document, with the annotation maps that fail if this edit cannot be made. */
type NodeEditWithMaps = YamlNodeEdit & FragmentEdit & { maps: AnnotationMap[] };

type Failures = Map<AnnotationMap, Reason>;

/** Returns the text with its annotation maps edited. Each map that cannot be edited is added to `failures`. */
export function editAnnotationMaps(
  text: string,
  locator: YamlLocator,
  edits: AnnotationMapEdit[],
  failures: Failures,
): string {
  const textEdits = [...groupBy(edits, ({ source }) => source)].map(([source, documentEdits]) => ({
    start: source.offset,
    end: source.offset + source.text.length,
    text: editMapsInDocument(source, locator, documentEdits, failures),
  }));
  return applyTextEdits(text, textEdits);
}

function editMapsInDocument(
  source: SourceDocument,
  locator: YamlLocator,
  edits: AnnotationMapEdit[],
  failures: Failures,
): string {
  const nodeEdits = computeNodeEdits(source, locator, edits, failures);
  const textWithAllEdits = applyAndVerifyEdits(source, nodeEdits);
  if (textWithAllEdits !== undefined) return textWithAllEdits;

  // Some edit is unsafe, so each is verified separately. Maps that share an anchor have the same text edits, and are
  // verified as one group.
  const groups = [...groupBy(nodeEdits, ({ textEdits }) => textEdits[0]?.start).values()];
  const safeEdits = groups.filter((group) => applyAndVerifyEdits(source, group) !== undefined).flat();
  const text = applyAndVerifyEdits(source, safeEdits);
  const failedEdits = text === undefined ? nodeEdits : nodeEdits.filter((edit) => !safeEdits.includes(edit));
  const failure = hasAliases(source, locator)
    ? reason('yaml-value-shared', { through: 'use that is not edited' })
    : reason('yaml-edit-unsafe', { why: 'changes too much' });
  for (const map of failedEdits.flatMap(({ maps }) => maps)) if (!failures.has(map)) failures.set(map, failure);
  return text ?? source.text;
}

function hasAliases(source: SourceDocument, locator: YamlLocator): boolean {
  if (!source.outline.hasAnchors) return false;
  return locator.syntaxTreeOf(source, smallestFragmentAround(source, [])).aliasedNodes.size > 0;
}

function computeNodeEdits(
  source: SourceDocument,
  locator: YamlLocator,
  edits: AnnotationMapEdit[],
  failures: Failures,
): NodeEditWithMaps[] {
  function editNode(group: [AnnotationMapEdit, ...AnnotationMapEdit[]], context: YamlEditContext): YamlNodeEdit {
    const [first] = group;
    const { map, changes } = first;
    const path = first.nestedPath[0] as YamlPath;
    if (first.nestedPath.length === 1) {
      return map.jsonPatchField
        ? editJsonPatchOperation(context, source.value, path, map.jsonPatchField, changes)
        : editAnnotationMapNode(context, source.value, path, changes, first.isObjectAnnotations);
    }
    const text = valueAtPath(source.value, path) as string;
    const embedded = locator.embeddedYamlOf(text);
    const embeddedEdits = group.map((edit): AnnotationMapEdit => {
      const [, [documentIndex, ...pathInDocument] = [], ...deeperPaths] = edit.nestedPath;
      const document = embedded.documents[documentIndex as number] as SourceDocument;
      return { ...edit, source: document, nestedPath: [pathInDocument, ...deeperPaths] };
    });
    const editedText = embedded.unmask(editAnnotationMaps(embedded.text, embedded.locator, embeddedEdits, failures));
    return replaceEmbeddedYaml(context, path, text, editedText);
  }

  // All the maps inside one string are edited together, because the string is replaced as a whole.
  const editsByNode = groupBy(edits, (edit) =>
    edit.nestedPath.length === 1 ? edit : JSON.stringify(edit.nestedPath[0]),
  );
  return [...editsByNode.values()].flatMap((group) => {
    const maps = group.map(({ map }) => map);
    try {
      // The fragment includes the map's parent, because a map that becomes empty may be removed from its parent.
      const fragment = smallestFragmentAround(source, group[0]?.nestedPath[0]?.slice(0, -1) ?? []);
      // Editing an anchored node is allowed here. The verification later checks that every alias needed the same edit.
      const context = createYamlEditContext({ ...locator.syntaxTreeOf(source, fragment), aliasedNodes: new Set() }, []);
      const { textEdits, updateExpectedValue } = editNode(group as [AnnotationMapEdit], context);
      return { fragment, textEdits: shiftTextEdits(textEdits, context.offset), updateExpectedValue, maps };
    } catch (error) {
      if (!(error instanceof EditRefusedError)) throw error;
      for (const map of maps) failures.set(map, error.reason);
      return [];
    }
  });
}
