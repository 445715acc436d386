import type { Change } from '../../model/change.ts';
import type { BuiltObject } from '../build.ts';
import type { ObjectTrace } from '../trace/layer.ts';

/** A built object, with its sources and all that should change in it. */
export interface ObjectWithSources extends BuiltObject {
  trace: ObjectTrace;
  changes: Change[];
}

/** One change to one built object. */
export interface WantedChange {
  target: ObjectWithSources;
  change: Change;
  /** The annotations that selected the object. */
  selectedKeys: string[];
  /** True if a nested rule selected the object. */
  isNested: boolean;
}

/**
 * The ways to make a change, from the best to the last resort.
 * - `source`: where the value is written.
 * - `override`: in a patch that the build has already, or with `key: null` in Helm values.
 * - `patch`: in a new entry of the kustomization's `patches`.
 * - `transformer`: in a new entry of its `transformers`, which run after its `commonAnnotations` and `labels`.
 *
 * A new entry is a strategic merge patch if that is expected to work. The methods with `json` force a JSON patch.
 */
export const METHODS = ['source', 'override', 'patch', 'json patch', 'transformer', 'json transformer'] as const;
export type Method = (typeof METHODS)[number];

/** The lists of a kustomization that can take a new patch. */
export type PatchList = 'patches' | 'transformers';

export function patchListOf(method: Method): PatchList | undefined {
  if (method.endsWith('transformer')) return 'transformers';
  return method.endsWith('patch') ? 'patches' : undefined;
}
