import type { BuildsCodes } from '../../model/diagnostics/codes/builds.ts';
import type { Messages } from './message.ts';

export const buildsMessages: Messages<BuildsCodes> = {
  'build-failed': {
    severity: 'error',
    meaning: 'A build of `-k` or `--build` failed. Its own message follows. Nothing is written.',
    action: 'Correct the build, or name only the builds that work.',
    text: ({ build, ending }) => `the build ${build} failed with ${ending}`,
    hints: ({ errorLines }) => [
      ...errorLines,
      errorLines.some((line) => /--enable-helm|security; file|plugins disabled/.test(line))
        ? "To give kustomize a flag such as --enable-helm or --load-restrictor, use --build 'kubectl kustomize FLAGS DIR'."
        : undefined,
    ],
  },
  'build-empty': {
    severity: 'error',
    meaning: 'A build printed no Kubernetes object, so there is nothing to select. Nothing is written.',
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
  'built-without-namespace': {
    severity: 'warning',
    meaning:
      "A built object has no namespace, so it does not match `-n` or a rule's `namespace`. It matches the rest of the selection.",
    action: 'If the object gets its namespace when it is applied, select it without a namespace.',
    text: () => 'left out, because the build gives no namespace and the selection asks for one',
    hints: () => ['To select such objects, leave out the namespace, and name only the builds that you mean.'],
  },
};
