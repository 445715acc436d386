import { historyIn, loseLocalState, useHistoryNamespace } from '../../support/team-history.js';

/** Makes each step run as if on a new machine, so that only the clusters know the earlier steps. */
export async function startTeamHistory(fleet, contexts) {
  const clusters = contexts.map((context) => fleet[context]);
  const namespace = await useHistoryNamespace(fleet, clusters);
  const histories = clusters.map((cluster) => historyIn(cluster, namespace));
  return {
    /** Returns the lines that the clusters have of the step that has just ended. */
    async leaveMachine(journalId) {
      loseLocalState(fleet);
      await Promise.all(histories.map((history) => history.shortenLeases()));
      return journalId ? (await Promise.all(histories.map((history) => history.lines(journalId)))).flat() : [];
    },
  };
}
