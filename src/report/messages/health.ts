import type { HealthCodes } from '../../model/diagnostics/codes/health.ts';
import { countWithNoun } from '../../text/wording.ts';
import { describeHealthCause, describeHealthFailure } from './health-causes.ts';
import type { Messages } from './message.ts';

const objectsAre = (count: number) => countWithNoun(count, 'object is', 'objects are');

export const healthMessages: Messages<HealthCodes> = {
  'batch-search-incomplete': {
    severity: 'warning or error',
    meaning: 'Some objects could not be read, so a run with `--batch` writes nothing. In a dry run this is a warning.',
    action: 'Run the command again when everything can be read, or narrow it to the objects that can be read.',
    text: () => 'the search was incomplete, and with --batch nothing is written unless the search is complete',
    hints: () => ['Run the command again when everything can be read, or narrow it to the objects that can be read.'],
  },
  'unhealthy-before-run': {
    severity: 'warning',
    meaning: 'An object that a run with `--batch` selects is unhealthy before the run writes anything.',
    action: 'Fix the object first, or leave it out. If it is still unhealthy after its change, the run stops there.',
    text: ({ hasChangeAlready }, count) =>
      hasChangeAlready
        ? `${objectsAre(count)} not healthy, with the change already made`
        : `${objectsAre(count)} unhealthy before the change`,
    hints: ({ hasChangeAlready }) =>
      hasChangeAlready ? [] : ['If an object is still unhealthy after its change, the run stops there.'],
    detail: ({ why }) => describeHealthCause(why),
    listsAll: true,
  },
  'health-unknown': {
    severity: 'warning',
    meaning: "An object's status will not show whether the change broke it, so `--batch` may continue too early.",
    action: 'Use `--wait-for FILTER` to say what a healthy object looks like after the change.',
    text: (_, count) => `--batch cannot know the health of ${countWithNoun(count, 'object')} after the change`,
    hints: () => [
      'The next batch starts immediately, unless a status shows a problem. To define what healthy means, add --wait-for FILTER.',
    ],
    detail: ({ why }) => describeHealthCause(why),
    listsAll: true,
  },
  'health-not-checked': {
    severity: 'warning',
    meaning: 'The run did not wait for a changed object, for example because it is paused or has no replicas.',
    action: 'Check the object yourself when its controller rolls out the change.',
    text: (_, count) => `${objectsAre(count)} changed, but not known to be healthy`,
    detail: ({ why }) => describeHealthCause(why),
    listsAll: true,
  },
  'not-healthy': {
    severity: 'error',
    meaning: 'The object has the change, but did not become healthy. This is the reason in the result for that object.',
    action: 'Fix the object, or undo the run.',
    text: (failure) => `it is not healthy: ${describeHealthFailure(failure)}`,
  },
  'batch-unhealthy': {
    severity: 'error',
    meaning: 'The run stopped, because objects that it changed did not become healthy. They keep the change.',
    action: 'Fix the objects and finish the run with `--apply-plan`, or undo the run.',
    text: ({ isFromEarlierStep }, count) =>
      `${objectsAre(count)} not healthy after ${isFromEarlierStep ? 'an earlier step of this run' : 'the change'}`,
    hints: ({ isFromEarlierStep }) => [
      isFromEarlierStep
        ? 'Fix them or undo that step first. To continue anyway, leave out --batch, or narrow the run to the other objects.'
        : undefined,
    ],
    detail: describeHealthFailure,
    listsAll: true,
  },
  'batch-not-reached': {
    severity: 'warning',
    meaning: 'The object was skipped, because the run stopped at an earlier batch.',
    action: 'Fix the problem in that batch, and then finish the run with `--apply-plan`.',
    text({ stoppedAt, why }) {
      if (stoppedAt === 'earlier-step')
        return 'not reached, because objects that an earlier step changed are not healthy';
      return why === 'patch-failed'
        ? `not reached, because a patch in batch ${stoppedAt} failed`
        : `not reached, because batch ${stoppedAt} is not healthy`;
    },
  },
};
