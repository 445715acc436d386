import type { BuildsCodes } from '../../model/diagnostics/codes/builds.ts';
import type { Messages } from './message.ts';

export const buildsMessages: Messages<BuildsCodes> = {
  'build-failed': {
    severity: 'error',
    meaning: 'A build of `-k` or `--build` failed. Its own message follows. Nothing is written.',
    action: 'Correct the build, or name only the builds that work.',
    text: ({ build, ending }) => `the build ${build} failed with ${ending}`,
    hints: ({ errorLines }) => errorLines,
  },
  'build-empty': {
    severity: 'error',
    meaning: 'A build printed no Kubernetes object, so there is nothing to judge. Nothing is written.',
    action: 'Check that the build prints manifests on standard output.',
    text: ({ build }) => `the build ${build} printed no Kubernetes object`,
    hints: ({ errorLines }) => errorLines,
  },
  'build-output-unreadable': {
    severity: 'error',
    meaning: 'What a build printed is not YAML or JSON, or is larger than the limit. Nothing is written.',
    action: 'Run the build by itself, and look at its output. Messages belong on standard error.',
    text: ({ build, cause }) => `cannot read what the build ${build} printed: ${cause}`,
  },
};
