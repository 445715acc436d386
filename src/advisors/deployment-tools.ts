import { type Code, warning } from '../model/diagnostics/diagnostic.ts';
import { readAnnotationsOrLabels } from '../model/field.ts';
import type { KubeObject } from '../model/object.ts';
import type { Advisor } from '../plan/advisor.ts';

/** How to recognize an object that a tool has deployed. Any one of these marks is enough. */
interface DeploymentTool {
  code: 'helm-managed' | 'argocd-managed' | 'flux-managed' | 'kapp-managed';
  /** The tool's value for the label `app.kubernetes.io/managed-by`. */
  managedBy: string;
  annotations: string[];
  labels: string[];
  fieldManagers: string[];
}

const DEPLOYMENT_TOOLS: DeploymentTool[] = [
  {
    code: 'helm-managed',
    managedBy: 'Helm',
    annotations: ['meta.helm.sh/release-name'],
    labels: [],
    fieldManagers: ['helm'],
  },
  {
    code: 'argocd-managed',
    managedBy: 'Argo CD',
    annotations: ['argocd.argoproj.io/tracking-id'],
    labels: ['argocd.argoproj.io/instance'],
    fieldManagers: ['argocd-controller', 'argocd-application-controller'],
  },
  {
    code: 'flux-managed',
    managedBy: 'Flux',
    annotations: [],
    labels: ['kustomize.toolkit.fluxcd.io/name', 'helm.toolkit.fluxcd.io/name'],
    fieldManagers: ['kustomize-controller', 'helm-controller'],
  },
  {
    code: 'kapp-managed',
    managedBy: 'kapp',
    annotations: ['kapp.k14s.io/identity'],
    labels: ['kapp.k14s.io/app'],
    fieldManagers: ['kapp'],
  },
];

/** Warns when Helm, Argo CD, Flux or kapp deployed an edited object, because that tool may revert the edit. */
export function deploymentToolAdvisor(): Advisor {
  return {
    checkObject({ ref, object }, evaluation) {
      if (evaluation?.result !== 'planned' || isCreatedByController(object)) return undefined;
      const tools = DEPLOYMENT_TOOLS.filter((tool) => isDeployedBy(tool, object));
      return tools.map(({ code }) => warning(code, {}, { objects: [ref] }));
    },
  };
}

/** `toolCode` is the code of the tool's warning. */
export function isFieldManagerOfTool(manager: string, toolCode: Code): boolean {
  return DEPLOYMENT_TOOLS.some(({ code, fieldManagers }) => code === toolCode && fieldManagers.includes(manager));
}

/** A workload's children and a Service's Endpoints get copies of a tool's labels, but the tool never writes to them. */
function isCreatedByController({ kind, metadata }: KubeObject): boolean {
  return kind === 'Endpoints' || Boolean(metadata.ownerReferences?.some(({ controller }) => controller));
}

function isDeployedBy(tool: DeploymentTool, object: KubeObject): boolean {
  const annotations = readAnnotationsOrLabels(object, 'annotations');
  const labels = readAnnotationsOrLabels(object, 'labels');
  return (
    labels['app.kubernetes.io/managed-by'] === tool.managedBy ||
    tool.annotations.some((key) => key in annotations) ||
    tool.labels.some((key) => key in labels) ||
    (object.metadata.managedFields ?? []).some(({ manager = '' }) => tool.fieldManagers.includes(manager))
  );
}
