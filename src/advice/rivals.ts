import type { Notice } from '../errors.ts';
import { tryParseJson } from '../json.ts';
import { type Change, managersOf } from '../model/change.ts';
import { fieldPath, readField } from '../model/field.ts';
import { LAST_APPLIED } from '../model/keys.ts';
import { dig, type KubeObject } from '../model/object.ts';

const IN_THE_SOURCE = 'Make the change in the manifests instead: the same flags work with -f PATH --in-place.';

const deployers: { name: string; annotations: string[]; labels: string[]; managers: string[]; hint: string }[] = [
  {
    name: 'Helm',
    annotations: ['meta.helm.sh/release-name'],
    labels: [],
    managers: [],
    hint: "Change the chart or its values instead. For a chart's rendered output, use -f - --local; for plain manifests, -f PATH --in-place.",
  },
  {
    name: 'Argo CD',
    annotations: ['argocd.argoproj.io/tracking-id'],
    labels: ['argocd.argoproj.io/instance'],
    managers: ['argocd-controller', 'argocd-application-controller'],
    hint: IN_THE_SOURCE,
  },
  {
    name: 'Flux',
    annotations: [],
    labels: ['kustomize.toolkit.fluxcd.io/name', 'helm.toolkit.fluxcd.io/name'],
    managers: ['kustomize-controller', 'helm-controller'],
    hint: IN_THE_SOURCE,
  },
];

/** Who else writes this object's edited keys, going by its metadata alone. */
export function rivalsOf(object: KubeObject, changes: Change[]): { cause: Notice; key?: string }[] {
  return [...appliedBefore(object, changes), ...serverSideAppliers(object, changes), ...deployersOf(object)];
}

function appliedBefore(object: KubeObject, changes: Change[]) {
  const text = object.metadata.annotations?.[LAST_APPLIED];
  const applied = text && tryParseJson(text);
  const reverted = changes.find(({ field, key, to }) => {
    const value = dig(applied, [...fieldPath(object.kind, field), key]);
    return value !== undefined && value !== to;
  });
  const message = 'an edited key is in last-applied-configuration, so the next kubectl apply will put it back';
  return reverted ? [{ cause: { message, hints: [IN_THE_SOURCE] }, key: reverted.key }] : [];
}

function serverSideAppliers(object: KubeObject, changes: Change[]) {
  const owned = changes.flatMap((change) =>
    managersOf(object, change)
      .filter(({ operation }) => operation === 'Apply')
      .map(({ manager }) => [manager, change.key] as const),
  );
  return [...new Map(owned)].map(([manager, key]) => {
    const message = `"${manager}" owns an edited key, so its next server-side apply will conflict or put it back`;
    return { cause: { message, hints: [IN_THE_SOURCE] }, key };
  });
}

function deployersOf(object: KubeObject) {
  // A workload's children and a Service's Endpoints inherit its markers, and the deployer never touches them.
  if (object.kind === 'Endpoints' || object.metadata.ownerReferences?.some(({ controller }) => controller)) return [];
  const annotations = readField(object, 'annotations');
  const labels = readField(object, 'labels');
  return deployers
    .filter(
      (deployer) =>
        labels['app.kubernetes.io/managed-by'] === deployer.name ||
        deployer.annotations.some((key) => key in annotations) ||
        deployer.labels.some((key) => key in labels) ||
        object.metadata.managedFields?.some(({ manager = '' }) => deployer.managers.includes(manager)),
    )
    .map(({ name, hint }) => ({ cause: { message: `managed by ${name}, which may revert the edit`, hints: [hint] } }));
}
