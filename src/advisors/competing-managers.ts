import { isDeepStrictEqual } from 'node:util';
import { tryParseJson } from '../formats/json.ts';
import { type Change, fieldKeyPath, type OwnedKey } from '../model/change.ts';
import type { Decision } from '../model/decision.ts';
import { readField } from '../model/field.ts';
import { LAST_APPLIED } from '../model/keys.ts';
import { keysOwnedByAppliers, managersOf } from '../model/managers.ts';
import { getPath, type KubeObject } from '../model/object.ts';
import type { Notice } from '../util/errors.ts';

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
  {
    name: 'kapp',
    annotations: ['kapp.k14s.io/identity'],
    labels: ['kapp.k14s.io/app'],
    managers: ['kapp'],
    hint: IN_THE_SOURCE,
  },
];

/** Who else writes this object's edited keys, going by its metadata alone. */
export function rivalsOf(
  object: KubeObject,
  { changes, handsBack = [] }: Decision,
  fieldManager: string,
): { cause: Notice; key?: string }[] {
  const goesBack = (claim: OwnedKey) => handsBack.some((one) => isDeepStrictEqual(one, claim));
  const kept = changes.filter((change) => change.to !== null && keysOwnedByAppliers(object, [change]).some(goesBack));
  const others = changes.filter((change) => !kept.includes(change));
  return [
    ...appliedBefore(object, changes),
    ...serverSideAppliers(object, others),
    ...keepingAppliers(object, kept),
    ...fluxCleanup(object, others, fieldManager),
    ...deployersOf(object),
  ];
}

function appliedBefore(object: KubeObject, changes: Change[]) {
  const text = object.metadata.annotations?.[LAST_APPLIED];
  const applied = text && tryParseJson(text);
  const reverted = changes.find((change) => {
    const value = getPath(applied, fieldKeyPath(object.kind, change));
    return value !== undefined && value !== change.to;
  });
  const message = 'an edited key is in last-applied-configuration, so the next kubectl apply will put it back';
  return reverted ? [{ cause: { message, hints: [IN_THE_SOURCE] }, key: reverted.key }] : [];
}

function serverSideAppliers(object: KubeObject, changes: Change[]) {
  const owned = changes.flatMap((change) =>
    managersOf(object, change)
      .filter(({ operation }) => operation === 'Apply')
      .map(({ manager }) => [manager, change] as const),
  );
  return [...new Map(owned)].map(([manager, { key, to }]) => {
    const effect =
      to === null
        ? 'so its next server-side apply will put it back'
        : 'and the edit takes the key from it: its server-side applies, such as a Helm 4 upgrade, will conflict until the manifests agree or this run is undone';
    const forced =
      to === null
        ? []
        : ['An apply that forces conflicts puts the old value back. --keep-managers leaves the key with its owner.'];
    return { cause: { message: `"${manager}" owns an edited key, ${effect}`, hints: [...forced, IN_THE_SOURCE] }, key };
  });
}

function keepingAppliers(object: KubeObject, changes: Change[]) {
  const causes = changes.map((change) => {
    const owners = keysOwnedByAppliers(object, [change]).map(({ manager }) => `"${manager}"`);
    const message =
      owners.length === 1
        ? `${owners[0]} keeps an edited key, so its next server-side apply will set it as its manifests say, with no conflict`
        : `${owners.join(' and ')} keep an edited key, so a server-side apply of another value by one will conflict with the rest`;
    return [message, change.key] as const;
  });
  return [...new Map(causes)].map(([message, key]) => ({ cause: { message, hints: [IN_THE_SOURCE] }, key }));
}

/** Flux's kustomize-controller takes over the fields of every manager named kubectl…, and so prunes them. */
function fluxCleanup(object: KubeObject, changes: Change[], fieldManager: string) {
  const { annotations, labels, managedFields = [] } = object.metadata;
  const isApplied = managedFields.some(({ manager }) => manager === 'kustomize-controller');
  const merges = [annotations, labels].some(
    (map) => map?.['kustomize.toolkit.fluxcd.io/ssa']?.toLowerCase() === 'merge',
  );
  const written = changes.find(({ to }) => to !== null);
  if (!written || !isApplied || merges || !fieldManager.startsWith('kubectl')) return [];
  const message = `Flux removes even new keys that "${fieldManager}" writes, as that name begins with kubectl`;
  const hints = ['To keep a key that the manifests do not have, add --field-manager=flux-client-side-apply.'];
  return [{ cause: { message, hints }, key: written.key }];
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
