import { isRecord } from '../object.ts';
import type { Surroundings } from './surroundings.ts';

const SCHEMA_TYPES = new Set<unknown>(['object', 'array', 'string', 'boolean', 'null']);
const SCHEMA_KEYWORDS = ['$ref', 'properties', 'additionalProperties', 'anyOf', 'oneOf', 'allOf'];

/** The places of an alert's annotations, for when the fields beside them do not show that it is an alert. */
const ALERT_PATHS = [
  // A Prometheus rule group. VictoriaMetrics, Loki and Grafana have the same layout.
  /\/groups\/\[\]\/rules\/\[\]\/annotations$/,
  // Sloth's service level objectives.
  /\/slos\/\[\]\/alerting\/([^/]+\/)?annotations$/,
  // Helm values for a chart's own alerts. `prometheusRule.annotations` is not here, as it belongs to the object.
  /\/prometheusRules?\/(rules|alerts)\/[^/]+\/annotations$/,
  /\/defaultRules\/.+\/spec\/annotations$/,
];
const LONGER_ALERT_NAMES = /\/additionalRule(Group)?Annotations$/;

/**
 * Whether a map has nothing but its name in common with Kubernetes annotations. A run says nothing about such a map,
 * so each rule here asks for a clear sign.
 */
export function isUnrelated(surroundings: Surroundings): boolean {
  if (isInStatus(surroundings) || isInSchema(surroundings)) return true;
  // Only the plain name is shared with other tools. `podAnnotations` is ours, whatever is beside it.
  if (!surroundings.path.endsWith('/annotations')) return LONGER_ALERT_NAMES.test(surroundings.path);
  return isOfAlert(surroundings) || isOfDashboard(surroundings) || isOfPackage(surroundings);
}

/** A controller writes the status, so a map there is only a report. */
function isInStatus({ objects }: Surroundings): boolean {
  return objects.some(({ path }) => path.startsWith('/status/'));
}

function isInSchema({ path, map, ancestors }: Surroundings): boolean {
  if (path.includes('/openAPIV3Schema/') || ancestors.some(isSchemaDocument)) return true;
  // The name `properties` is not enough: KubeVela keeps a component's real annotations under it.
  const hasObjectSchemaAbove = ancestors.some(({ type, properties }) => type === 'object' && isRecord(properties));
  const isSchema =
    [map.type].flat().some((type) => SCHEMA_TYPES.has(type)) || SCHEMA_KEYWORDS.some((key) => key in map);
  return (hasObjectSchemaAbove && path.includes('/properties/')) || (isSchema && /\/properties\/[^/]+$/.test(path));
}

function isSchemaDocument({ $schema, openapi, swagger, info }: Record<string, unknown>): boolean {
  // Helm values may have a setting called `openapi` or `swagger`, but they have no `info` beside it.
  const isOpenApi = (openapi ?? swagger) !== undefined && isRecord(info);
  return isOpenApi || (typeof $schema === 'string' && $schema.includes('json-schema.org'));
}

function isOfAlert({ path, parent }: Surroundings): boolean {
  const isPrometheusRule = [parent.alert, parent.expr, parent.for].some((field) => typeof field === 'string');
  const isGrafanaRule = typeof parent.condition === 'string' && Array.isArray(parent.data);
  const isAlertmanagerMessage = 'startsAt' in parent;
  return isPrometheusRule || isGrafanaRule || isAlertmanagerMessage || ALERT_PATHS.some((known) => known.test(path));
}

/** In Grafana, annotations are marks on a graph. */
function isOfDashboard({ map, objects }: Surroundings): boolean {
  return (
    Array.isArray(map.list) ||
    objects.some(({ group, path }) => group === 'dashboard.grafana.app' && path.startsWith('/spec/'))
  );
}

/** Charts and images have annotations of their own, which are for registries and catalogs. */
function isOfPackage({ path, map, parent }: Surroundings): boolean {
  const isChartYaml = (parent.apiVersion === 'v1' || parent.apiVersion === 'v2') && !('kind' in parent);
  const isArtifactHubPackage = 'displayName' in parent && ('createdAt' in parent || 'digest' in parent);
  const isOlmBundle = 'operators.operatorframework.io.bundle.mediatype.v1' in map;
  const isOciManifest = typeof parent.mediaType === 'string' && parent.mediaType.startsWith('application/vnd.');
  const isImageSignature = path.includes('/verifyImages/[]/');
  const hasNameAndVersion = 'name' in parent && 'version' in parent;
  return (
    (hasNameAndVersion && (isChartYaml || isArtifactHubPackage)) || isOlmBundle || isOciManifest || isImageSignature
  );
}
