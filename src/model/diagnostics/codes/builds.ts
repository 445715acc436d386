import type { NoDetails } from '../no-details.ts';

/** Running builds: each code, with the details that its message needs. `build` is the name of a build. */
export interface BuildsCodes {
  /** `ending` says how the process ended, for example `exit code 1`. `errorLines` are what the build printed on standard error. */
  'build-failed': { build: string; ending: string; errorLines: string[] };
  'build-empty': { build: string; errorLines: string[] };
  'build-output-unreadable': { build: string; cause: string };
  'built-without-namespace': NoDetails;
}
