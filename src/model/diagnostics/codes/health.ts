import type { NoDetails } from '../no-details.ts';

/** The reason and the message that a controller or the kubelet wrote in a status. */
export interface ReasonAndMessage {
  reason?: string;
  message?: string;
}

export interface ContainerExit {
  container: string;
  exitCode: number;
  reason?: string;
}

/** The replicas or pods of a workload that a health rule counts. */
export type PodCountName =
  | 'available-replicas'
  | 'updated-replicas'
  | 'available-updated-replicas'
  | 'ready-pods'
  | 'updated-pods'
  | 'available-updated-pods';

/** Why an object is not healthy, or why its health is not known. */
export type HealthCause =
  | {
      is:
        | 'deleted'
        | 'suspended'
        | 'paused'
        | 'reconciliation-paused'
        | 'scaled-to-zero'
        | 'on-delete-strategy'
        | 'change-not-observed'
        | 'health-not-reported'
        | 'generation-not-raised'
        | 'no-observed-generation'
        | 'type-not-served'
        | 'progress-deadline-exceeded'
        | 'job-not-started'
        | 'pod-completed'
        | 'volume-lost'
        | 'crd-not-established'
        | 'gateway-not-programmed';
    }
  | ({ is: 'condition'; type: string; status: string } & ReasonAndMessage)
  | { is: 'phase'; phase: string; message?: string }
  | { is: 'argocd-health'; status: string; message?: string }
  | { is: 'too-few-pods'; counted: PodCountName; actual: number; desired: number }
  | { is: 'extra-replicas'; extra: number }
  | { is: 'old-replicas'; old: number; total: number }
  | { is: 'revision-not-current'; updated: number; desired: number }
  | { is: 'pod-not-ready' | 'claim-not-bound'; phase: string }
  | ({ is: 'pod-failed'; exit?: ContainerExit } & ReasonAndMessage)
  | ({ is: 'pod-not-scheduled' } & ReasonAndMessage)
  | ({ is: 'container-waiting'; container: string } & ReasonAndMessage)
  | ({ is: 'container-exited' } & ContainerExit)
  | { is: 'wait-for-false'; filter: string }
  /** `cause` is the server's message, or the network error. */
  | { is: 'unreadable'; cause: string };

export interface FailingPod {
  name: string;
  why: HealthCause;
}

/** Why an object was not healthy when the run stopped waiting for it. */
export interface HealthFailure {
  why: HealthCause;
  /** Set if the wait ended because of the timeout. */
  timeoutSeconds?: number;
  /** For a workload: one of its pods that is not healthy. */
  failingPod?: FailingPod;
}

/** The number of a batch, counting from 1, or the objects that an earlier step of the run changed. */
export type BatchId = number | 'earlier-step';

/** Health checks in a run with `--batch`: each code, with the details that its message needs. */
export interface HealthCodes {
  'batch-search-incomplete': NoDetails;
  'unhealthy-before-run': { why: HealthCause; hasChangeAlready: boolean };
  'health-unknown': { why: HealthCause };
  'health-not-checked': { why: HealthCause };
  'not-healthy': HealthFailure;
  'batch-unhealthy': HealthFailure & { isFromEarlierStep: boolean };
  'batch-not-reached': { stoppedAt: BatchId; why: 'patch-failed' | 'unhealthy' };
}
