import { ClusterFactory } from '../cluster/cluster-factory.ts';
import { refOfEntry, ruleResultsOfEntry } from '../history/entries.ts';
import { recordedClustersOf } from '../history/format.ts';
import { selectByOldValues } from '../history/old-values.ts';
import type { EntryWithResult, RunFileHeader } from '../history/schema.ts';
import { TeamStore } from '../history/team-store.ts';
import { type Decision, failed, skipped, unchanged } from '../model/decision.ts';
import { type Diagnostic, hasErrors, reason, warning } from '../model/diagnostics/diagnostic.ts';
import { liveObjectId, typeName } from '../model/object.ts';
import type { ObjectResult } from '../model/object-result.ts';
import { describeServerChangePath } from '../model/server-changes.ts';
import { describeRunFileHeader } from '../report/printers/history.ts';
import type { KeyCondition } from '../select/match.ts';
import { hasDifferentValues } from '../sources/source.ts';
import { countWithNoun } from '../text/wording.ts';
import { exitCodes } from '../util/errors.ts';
import type { ClusterFlags } from './choose-clusters.ts';
import type { RunContext } from './run-context.ts';
import { checkParts } from './stored/check-parts.ts';
import { openFromHistory } from './stored/open-from-history.ts';

/** A command line with `--inspect`. */
export interface InspectCommand extends ClusterFlags {
  historyNamespace?: string;
  /** A file, or a run's id. */
  fileOrRunId: string;
  /** The conditions of `--was`. */
  was: KeyCondition[];
}

/** Shows a plan or a run. It contacts a cluster only to read its history namespace. */
export async function inspectPlanOrRun(command: InspectCommand, { report, signal }: RunContext): Promise<number> {
  const { fileOrRunId, was, historyNamespace, connection } = command;
  const store = new TeamStore(historyNamespace);
  const opened = await openFromHistory(
    store,
    fileOrRunId,
    command,
    new ClusterFactory(connection, report.clientEvents, signal),
  );
  const { header, entries: allEntries } = opened.content;
  const oldValueSelection = was.length > 0 ? selectByOldValues(was, allEntries) : undefined;
  const entries = allEntries.filter((entry) => oldValueSelection?.identities.has(liveObjectId(entry)) ?? true);
  const diagnostics = [
    ...store.unreachableErrors(),
    ...checkParts(store, opened, command),
    ...opened.diagnostics,
    ...warningsSavedInHeader(header),
    ...(oldValueSelection?.diagnostics ?? []),
  ];

  report.useStdoutForNotes();
  for (const line of describeRunFileHeader(header)) report.note(line);
  report.diagnostics(diagnostics);

  const variesBy = { namespaces: true, kinds: hasDifferentValues(entries.map(typeName)) };
  const shownNames = new Map(recordedClustersOf(header).map(({ entryContext, context }) => [entryContext, context]));
  const objects = entries.map((entry) =>
    objectResultFromEntry(
      { ...entry, context: entry.context && (shownNames.get(entry.context) ?? entry.context) },
      header,
    ),
  );
  const layout = { variesBy, matchCount: objects.length, selectedKeys: [], isPast: true };
  const results = await report.results(objects, { mode: 'preview', ...layout });
  await report.changeSummary(results, { isComplete: true });
  const searched = `${countWithNoun(allEntries.length, 'object')} in the ${header.type}`;
  report.summary(results, { searched, variesBy }, 'query', header.undo ? [] : (header.rules ?? []));
  return hasErrors(diagnostics) ? exitCodes.failed : exitCodes.done;
}

function warningsSavedInHeader({ warnings = [] }: RunFileHeader): Diagnostic[] {
  return warnings.map(({ message, hints = [], code }) =>
    warning('saved-warning', { message, hints, originalCode: code }),
  );
}

function objectResultFromEntry(entry: EntryWithResult, header: RunFileHeader): ObjectResult {
  const isPlan = header.type === 'plan';
  const restoredPaths = entry.restores?.map(({ path }) => describeServerChangePath(path)) ?? [];
  const indirectSpecChanges = (isPlan ? entry.restores : entry.serverChanges)?.map((change) => ({
    ...change,
    isRestored: restoredPaths.includes(describeServerChangePath(change.path)),
  }));
  return {
    ref: refOfEntry(entry),
    ...(isPlan ? { result: 'planned', changes: entry.changes } : decisionFromEntry(entry)),
    ruleResults: ruleResultsOfEntry(entry) ?? [],
    indirectSpecChanges,
    display: { selectedAnnotations: {} },
  };
}

function decisionFromEntry({ result = 'unknown', changes, stored = changes }: EntryWithResult): Decision {
  switch (result) {
    case 'changed':
      return { result, changes: stored };
    case 'unchanged':
      return unchanged;
    case 'skipped':
      return skipped(reason('not-changed-by-run', { why: 'skipped' }));
    case 'failed':
      return failed(reason('failed-in-run', {}), stored);
    case 'unknown':
      return failed(reason('outcome-unknown', { why: 'not in the journal' }), stored);
  }
}
