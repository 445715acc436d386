import type { Kustomization } from '../manifests/kustomize/kustomization-graph.ts';
import type { Manifest } from '../manifests/read/manifest.ts';
import type { Reason } from '../model/diagnostics/diagnostic.ts';
import type { KubeObject } from '../model/object.ts';

/** Something that prints manifests. `name` is for records and messages, and no two builds of a run share one. */
export type Build = KustomizeBuild | CommandBuild;

export interface KustomizeBuild {
  is: 'kustomization';
  /** The folder, as the command line names it. */
  name: string;
  /** Its paths are real paths in the repository, also when the build runs in a copy. */
  kustomization: Kustomization;
}

export interface CommandBuild {
  is: 'command';
  /** The command, without its passwords. */
  name: string;
  /** May hold a password, so it is only run, and never printed or stored. */
  command: string;
}

/** One object that a build printed. `build` and `index` identify it. */
export interface BuiltObject {
  build: Build;
  /** Its position among the objects of the build, from 0. */
  index: number;
  object: KubeObject;
  /** The annotations and labels that the build printed as numbers, booleans or `null`. In `object` they are strings. */
  nonStringEntries: Manifest['nonStringEntries'];
}

export interface BuildOutput {
  is: 'built';
  build: Build;
  /** All that the build printed. It may hold Secrets. */
  text: string;
  objects: BuiltObject[];
  /** How many documents are not empty and hold no Kubernetes object. */
  otherDocumentCount: number;
}

/** A build that printed no object has failed too, with the code `build-empty`. */
export interface BuildFailure {
  is: 'failed';
  build: Build;
  reason: Reason;
}

export type BuildResult = BuildOutput | BuildFailure;

/** What all the builds of one run share. */
export interface BuildContext {
  /** The real path of the repository. */
  repositoryRoot: string;
  signal: AbortSignal;
  /** For the spinner. `runBuilds` adds to both numbers. */
  progress: { finished: number; total: number };
}
