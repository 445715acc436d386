import { ClusterFactory } from '../cluster/cluster-factory.ts';
import { listJournals } from '../history/find-journals.ts';
import { pastRuns } from '../history/past-runs.ts';
import { runFilterFor } from '../history/run-filter.ts';
import { TeamStore } from '../history/team-store.ts';
import { type Diagnostic, hasErrors, warning } from '../model/diagnostics/diagnostic.ts';
import type { Resource, ResourceArgument } from '../model/resource.ts';
import { formatHistory } from '../report/printers/history.ts';
import { exitCodes } from '../util/errors.ts';
import { type ClusterFlags, clustersOfCommand } from './choose-clusters.ts';
import type { RunContext } from './run-context.ts';
import { missingPartErrors } from './stored/check-parts.ts';

/** A command line with `--history`. */
export interface HistoryCommand extends ClusterFlags {
  historyNamespace?: string;
  targets: ResourceArgument[];
  namespace?: string;
}

/** Carries out `--history`: lists the runs that kept a journal. */
export async function printHistory(command: HistoryCommand, { output, report, signal }: RunContext): Promise<number> {
  const { historyNamespace, targets, namespace, connection } = command;
  const store = new TeamStore(historyNamespace);
  const diagnostics: Diagnostic[] = [];
  if (historyNamespace) {
    const chosen = clustersOfCommand(command, new ClusterFactory(connection, report.clientEvents, signal));
    await store.readFrom(chosen.clusters);
    const { journals } = await listJournals(store);
    diagnostics.push(...chosen.diagnostics, ...store.unreachableErrors(), ...missingPartErrors(store, journals));
  }

  const discovered = targets.length > 0 ? await discoverTypes(store) : [];
  const filter = targets.length > 0 || namespace ? runFilterFor(targets, namespace, discovered) : undefined;
  const { runs, diagnostics: readProblems } = await pastRuns(store, filter);
  diagnostics.push(...readProblems);
  const partlyRead = runs.flatMap(({ unreadContexts }) => (unreadContexts ? [unreadContexts] : []));
  if (partlyRead.length > 0) {
    const contextNames = [...new Set(partlyRead.flat())];
    diagnostics.push(warning('runs-partly-read', { runCount: partlyRead.length, contextNames }));
  }

  report.print(formatHistory(runs, output, report.screenWidth));
  report.diagnostics(diagnostics);
  if (runs.length === 0 && store.unreachable.length === 0) {
    report.note(filter ? `No run in ${store.location} changed such an object.` : `${store.location} has no runs.`);
    if (targets.length > 0 && discovered.length === 0) report.note('For a custom resource, give its kind as the type.');
  }
  return hasErrors(diagnostics) ? exitCodes.failed : exitCodes.done;
}

/** A cluster that is contacted anyway also knows the short names of custom resources. */
async function discoverTypes({ reached }: TeamStore): Promise<Resource[]> {
  const outcomes = await Promise.allSettled(reached.map((cluster) => cluster.discover()));
  return outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' ? outcome.value.resources : []));
}
