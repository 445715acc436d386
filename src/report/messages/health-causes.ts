import type { ContainerExit, HealthCause, HealthFailure, PodCountName } from '../../model/diagnostics/codes/health.ts';
import { quoteForShell } from '../../text/wording.ts';

/** A controller's message can be very long, so a cause that includes one is cut to this length. */
const MAX_CAUSE_LENGTH = 300;

const COUNTED_PODS_TEXT: Record<PodCountName, string> = {
  'available-replicas': 'replicas are available',
  'updated-replicas': 'replicas are updated',
  'available-updated-replicas': 'updated replicas are available',
  'ready-pods': 'pods are ready',
  'updated-pods': 'pods are updated',
  'available-updated-pods': 'updated pods are available',
};

/** For example `after 300s, 1 of 3 replicas are updated; pod web-1: container app is waiting: ImagePullBackOff`. */
export function describeHealthFailure({ why, timeoutSeconds, failingPod }: HealthFailure): string {
  const timeout = timeoutSeconds === undefined ? '' : `after ${timeoutSeconds}s, `;
  const pod = failingPod ? `; pod ${failingPod.name}: ${describeHealthCause(failingPod.why)}` : '';
  return timeout + describeHealthCause(why) + pod;
}

/** The text is printed after the name of the object, so "it" in the text means that object. */
export function describeHealthCause(why: HealthCause): string {
  switch (why.is) {
    case 'deleted':
      return 'it was deleted';
    case 'suspended':
      return 'it is suspended';
    case 'paused':
      return 'it is paused';
    case 'reconciliation-paused':
      return 'its reconciliation is paused';
    case 'scaled-to-zero':
      return 'it has no replicas';
    case 'on-delete-strategy':
      return 'its update strategy is OnDelete';
    case 'change-not-observed':
      return 'its controller has not seen the latest change';
    case 'health-not-reported':
      return 'its status does not report health';
    case 'generation-not-raised':
      return 'an edit of annotations or labels does not raise the generation, so its status may be from before the edit';
    case 'no-observed-generation':
      return 'its status has no observedGeneration, so the status may be from before the edit';
    case 'type-not-served':
      return 'it cannot be read: the cluster does not serve its resource type';
    case 'unreadable':
      return `it cannot be read: ${why.cause}`;
    case 'wait-for-false':
      return `--wait-for ${quoteForShell(why.filter)} is not true`;
    case 'condition':
      return joinParts(`${why.type} is ${why.status}`, why.reason, why.message);
    case 'phase':
      return joinParts(`its phase is ${why.phase}`, why.message);
    case 'argocd-health':
      return joinParts(`its health is ${why.status}`, why.message);
    case 'progress-deadline-exceeded':
      return 'it exceeded its progress deadline';
    case 'too-few-pods':
      return `${why.actual} of ${why.desired} ${COUNTED_PODS_TEXT[why.counted]}`;
    case 'extra-replicas':
      return `${why.extra} of its replicas still have to be removed`;
    case 'old-replicas':
      return `${why.old} of ${why.total} replicas are still old`;
    case 'revision-not-current':
      return `its new revision is not current yet, with ${why.updated} of ${why.desired} pods updated`;
    case 'job-not-started':
      return 'it has not started';
    case 'pod-completed':
      return 'it has completed';
    case 'pod-not-ready':
      return `it is ${why.phase} and not ready`;
    case 'pod-failed':
      return joinParts('it has failed', why.reason ?? (why.exit && describeExit(why.exit)), why.message);
    case 'pod-not-scheduled':
      return joinParts('it cannot be scheduled', why.reason, why.message);
    case 'container-waiting':
      return joinParts(`container ${why.container} is waiting`, why.reason, why.message);
    case 'container-exited':
      return describeExit(why);
    case 'claim-not-bound':
      return `it is ${why.phase}, not Bound`;
    case 'volume-lost':
      return 'it has lost its volume';
    case 'crd-not-established':
      return 'its Established condition is not True yet';
    case 'gateway-not-programmed':
      return 'it has no Programmed condition yet';
  }
}

function describeExit({ container, exitCode, reason }: ContainerExit): string {
  return joinParts(`container ${container} exited with code ${exitCode}`, reason);
}

function joinParts(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join(': ').slice(0, MAX_CAUSE_LENGTH);
}
