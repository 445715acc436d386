import { advisorsForClusterSearch, advisorsForClusterWrites } from '../advisors/for-clusters.ts';
import { advisorsForRules } from '../advisors/for-rules.ts';
import { advisorPerMap } from '../advisors/per-map.ts';
import { unevaluatedMapAdvisor } from '../advisors/unevaluated-maps.ts';
import { clusterWriter, type PatchOptions } from '../apply/cluster-writer.ts';
import type { BuildFlags } from '../builds/named-builds.ts';
import { ClusterFactory } from '../cluster/cluster-factory.ts';
import { checkOutputFiles, type JournalOptions, RunRecorder } from '../history/run-recorder.ts';
import { hashesOfShownWarnings } from '../history/shown-warnings.ts';
import type { ManifestPaths } from '../manifests/read/reader.ts';
import { checkSpecAgainstSchemas } from '../plan/check-schemas.ts';
import { makePlan } from '../plan/make-plan.ts';
import { formatDiagnostics } from '../report/diagnostics.ts';
import { displayPickerFor, responseFormatFor } from '../report/output-options.ts';
import { scopesOfRules } from '../rules/compiled-rule.ts';
import { computesValues } from '../rules/computed-values.ts';
import { evaluatorForRules } from '../rules/evaluator.ts';
import { evaluatorForNestedMaps } from '../rules/nested-evaluator.ts';
import type { RuleSet } from '../rules/rule-set.ts';
import { clusterSource } from '../sources/cluster/cluster-source.ts';
import type { ClusterWriteTarget } from '../sources/cluster/cluster-target.ts';
import type { CommandScope } from '../sources/source.ts';
import { countWithNoun } from '../text/wording.ts';
import { type ClusterFlags, clustersOfCommand } from './choose-clusters.ts';
import { withKeptManagers } from './keep-managers.ts';
import { applyLimitAndBatch } from './limit-and-batch.ts';
import type { PreparedPlan, RunContext } from './run-context.ts';
import { runPreparedPlan } from './run-prepared-plan.ts';

export interface EditClusterCommand extends ClusterFlags {
  ruleSet: RuleSet;
  commandScope: CommandScope;
  /** With `-f`: the manifests that name the live objects. */
  manifests?: ManifestPaths;
  /** With `-k` or `--build`: the builds that name the live objects. */
  builds?: BuildFlags;
  chunkSize?: number;
  patchOptions: PatchOptions;
  journalOptions: JournalOptions;
}

/** Finds live objects, and edits them if the rules have edits. */
export function editCluster(command: EditClusterCommand, context: RunContext): Promise<number> {
  return runPreparedPlan(preparePlan(command, context), context);
}

async function preparePlan(
  command: EditClusterCommand,
  context: RunContext,
): Promise<PreparedPlan<ClusterWriteTarget>> {
  const { runOptions, output, report, signal } = context;
  const { ruleSet, commandScope, chunkSize, patchOptions, journalOptions } = command;
  const { rules, selection, selectedKeys } = ruleSet;
  const { fieldManager, keepManagers, concurrency } = patchOptions;

  // A mistake in a file is reported before any problem with the kubeconfig.
  await checkOutputFiles(journalOptions, runOptions.mode === 'write');
  const named = await readNamedObjects(command, context);
  if (named?.isKustomizeTree) report.suggestBuilds();
  const { clusters, diagnostics: contextErrors } = clustersOfCommand(
    command,
    new ClusterFactory(command.connection, report.clientEvents, signal),
  );
  if (runOptions.mode === 'write' && journalOptions.journal && !journalOptions.historyNamespace)
    for (const cluster of clusters) cluster.askForUser();

  const nested = rules.some((rule) => rule.nested);
  const isRecorded = journalOptions.journal !== undefined || journalOptions.planFile !== undefined;
  const mapEvaluator = evaluatorForRules(rules, { isLive: true, isRecorded });
  const source = clusterSource(clusters, contextErrors, {
    commandScope,
    manifestObjects: named,
    ruleScopes: scopesOfRules(rules),
    typeNamesFromUser: [...commandScope.targets, ...rules.flatMap(({ ruleScope }) => ruleScope.types.flat())].map(
      ({ type }) => type,
    ),
    readsNamespaces: ruleSet.readsNamespaces,
    namespaceLabelsForRule: mapEvaluator.namespaceLabelsForRule,
    labelSelector: selection.labelSelector,
    fieldSelector: selection.fieldSelector,
    isEdit: runOptions.mode !== 'query',
    isCheck: runOptions.check,
    responseFormat: responseFormatFor(
      output,
      nested || rules.some((rule) => computesValues(rule) || rule.edits.some(({ field }) => field === 'spec')),
    ),
    concurrency,
    chunkSize,
  });
  const evaluator = nested ? evaluatorForNestedMaps(rules, mapEvaluator, { isLive: true }) : mapEvaluator;
  const ruleAdvisors = advisorsForRules(rules, mapEvaluator, { isLive: true, shown: output.shown });
  const plan = await makePlan({
    source,
    evaluator: keepManagers ? await withKeptManagers(evaluator, clusters, { isUndo: false, fieldManager }) : evaluator,
    advisors: [
      ...(nested ? [advisorPerMap(ruleAdvisors), unevaluatedMapAdvisor(rules, mapEvaluator)] : ruleAdvisors),
      ...advisorsForClusterSearch(rules, commandScope),
      ...advisorsForClusterWrites(patchOptions),
    ],
    pickDisplayValues: displayPickerFor(output, ruleSet.field),
    onProgress: report.showSearchProgress(
      (seen, matches) => `Listed ${countWithNoun(seen, 'object')}, ${matches} matching`,
    ),
  });

  const warnings = journalOptions.planFile
    ? formatDiagnostics([...ruleSet.warnings, ...plan.diagnostics]).map(({ code, message, hints }) => ({
        code,
        message,
        hints,
      }))
    : [];
  const { storedRules: stored, lists } = ruleSet;
  const runInfo = { clusters, undo: false, selection, rules: stored, lists, fieldManager, keepManagers, warnings };
  const shownWarnings = hashesOfShownWarnings(plan.diagnostics);
  const recorder = new RunRecorder(journalOptions, { ...runInfo, shownWarnings }, report.clientEvents.warn);
  return {
    plan: await applyLimitAndBatch(await checkSpecAgainstSchemas(plan), clusters, patchOptions, runOptions.mode),
    selectedKeys,
    rules,
    writer: clusterWriter(clusters, patchOptions, recorder, { signal, observer: report.writeObserver }),
  };
}

/** The YAML parser is large, so only a run with manifests or builds loads it. */
async function readNamedObjects({ manifests, builds }: EditClusterCommand, context: RunContext) {
  if (builds) {
    const { startBuildContext } = await import('./build-context.ts');
    const { objectsNamedByBuilds } = await import('../sources/builds/named-objects.ts');
    return objectsNamedByBuilds(builds, startBuildContext(context));
  }
  if (!manifests) return undefined;
  const { objectsNamedByManifests } = await import('../sources/manifests/named-objects.ts');
  return objectsNamedByManifests({ ...manifests, isCheck: context.runOptions.check });
}
