import type { NestedPath } from '../../manifests/nested/nested-path.ts';
import type { SourceDocument } from '../../manifests/read/documents.ts';
import type { RelatedFile } from '../../manifests/read/related-files.ts';
import type { Field, FieldKey } from '../../model/field.ts';
import type { StringMap } from '../../model/object.ts';

/**
 * - `common`: a kustomization's `commonAnnotations`, `commonLabels`, or the `pairs` of an entry in `labels`.
 * - `generator`: the `options` of one ConfigMap or Secret generator.
 * - `generator options`: a kustomization's `generatorOptions`, which all its generators share.
 * - `values`: Helm values, or any other YAML that is no Kubernetes object.
 * - `scalar`: one value that the build copies, as `owner: {{ .Values.team }}` and kustomize's `replacements` do.
 */
export type LayerKind =
  | 'manifest'
  | 'strategic patch'
  | 'json patch'
  | 'common'
  | 'generator'
  | 'generator options'
  | 'transformer'
  | 'values'
  | 'scalar';

/** A place in a file of the repository. `file.path` is its real, absolute path. */
export interface SourcePlace {
  kind: LayerKind;
  file: RelatedFile;
  source: SourceDocument;
  nestedPath: NestedPath;
}

/**
 * A map in a source file that feeds a map of a built object. One tracer gives the same `Layer` object for the same map,
 * in every build.
 */
export interface Layer extends SourcePlace {
  /** The values as they are written. A `scalar` has one entry, under the name that it has in its file. */
  entries: StringMap;
  /** The keys that are `null`, or that a JSON patch operation removes or moves. */
  deletedKeys: string[];
  /** Set for a JSON patch operation on one key. It is the field that names the key, and the path leads to the operation. */
  jsonPatchField?: 'path' | 'from';
  /** True if the file has no such map yet. A key that is written there would reach the built object. */
  isAbsent?: boolean;
}

export interface SourceLine {
  /** The real, absolute path. */
  file: string;
  line: number;
}

/** Where one built object comes from. */
export interface ObjectTrace {
  /** The manifest or the generator that makes the object. Absent for a chart's template and a remote base. */
  origin?: SourcePlace;
  /** The manifest, and each strategic merge patch and JSON patch that was applied. A path leads to the top of one. */
  documents: SourcePlace[];
  /**
   * The layers of each map, in no order. Maps that no rule can edit are listed too, under their path: `commonLabels`
   * also feeds `.spec.selector.matchLabels`.
   */
  layersByField: Map<Field, Layer[]>;
  /**
   * The layers that set or delete the key. Scalars and fields below `spec` are known only for the keys that were asked
   * for. The layer of such a field is the map around it, with the field's last name as its only entry.
   */
  layersOf(fieldKey: FieldKey): Layer[];
  /** The layer that has the last word on the key. If the built object lacks the key, it is the layer that deletes it. */
  winnerOf(fieldKey: FieldKey): Layer | undefined;
  /** The line of the winner, or else of the template that has the key, or else of the object's own manifest. */
  lineOf(fieldKey?: FieldKey): SourceLine | undefined;
}

export interface BuildTrace {
  /** One for each object of the build, in the same order. Nothing is known of an object from a remote base. */
  objects: ObjectTrace[];
  /** Set if the build could not be traced at all. It says why, and the objects have no layers. */
  failure?: string;
  /** How many maps were left unmarked, because the build fails with a marker in them. They are in no object's layers. */
  unmarkedCount: number;
}
