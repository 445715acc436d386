import type { TracesCodes } from '../../model/diagnostics/codes/traces.ts';
import type { Messages } from './message.ts';

export const tracesMessages: Messages<TracesCodes> = {
  'build-not-traced': {
    severity: 'warning',
    meaning:
      'To find the file and line of an object, its build runs again in a copy of the repository, with marker keys in the sources. That did not work, so some results have no line. What matched is still correct.',
    action:
      'Make the build print the same objects in any folder, and read its sources by paths from the current folder.',
    text: ({ build, cause }) => `cannot find the source lines of the build ${build}: ${cause}`,
  },
};
