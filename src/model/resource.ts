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

/** A resource on the command line, such as `svc` or `svc/web`. `type` is spelled as the user typed it. */
export interface ResourceArgument {
  type: string;
  name?: string;
}

/** For example `services` or `deployments.apps`. The name is the same for every API version of the resource. */
export function resourceTypeName({ apiVersion, plural }: Resource): string {
  const group = apiGroupOf(apiVersion);
  return group ? `${plural}.${group}` : plural;
}
