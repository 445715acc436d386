import type { YamlPath } from '../read/paths.ts';

/** Each path but the last leads to a string that holds YAML, and the next begins with a document's index in that. */
export type Route = YamlPath[];

/** `.patches[0].patch.metadata.annotations` */
export function describeRoute(route: Route): string {
  const steps = route.flatMap((path, depth) => (depth === 0 ? path : path.slice(1)));
  return steps
    .map((step) => (typeof step === 'string' && /^[\w-]+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`))
    .join('');
}
