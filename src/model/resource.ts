import { apiGroupOf } from './object.ts';

/** A type of object, as the API server's discovery describes it. */
export interface Resource {
  apiVersion: string;
  kind: string;
  plural: string;
  singular: string;
  shortNames: string[];
  categories: string[];
  namespaced: boolean;
  verbs: string[];
}

/** A type as the user typed it, and perhaps one object's name. */
export interface ResourceArgument {
  type: string;
  name?: string;
}

/** `services` or `deployments.apps`: the same for every version of a type. */
export function resourceName({ apiVersion, plural }: Resource): string {
  const group = apiGroupOf(apiVersion);
  return group ? `${plural}.${group}` : plural;
}
