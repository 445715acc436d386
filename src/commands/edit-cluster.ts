import { ClusterAdvisor } from '../advisors/cluster-advisor.ts';
import { RuleAdvisor } from '../advisors/rule-advisor.ts';
import { SystemObjects } from '../advisors/system-objects.ts';
import { TemplateKeys } from '../advisors/template-keys.ts';
import { clusterWriter, type PatchOptions } from '../apply/cluster-writer.ts';
import { ClusterFactory } from '../cluster/cluster-factory.ts';
import { checkOutputFiles, type JournalOptions, RunRecorder } from '../history/run-recorder.ts';
import type { ManifestPaths } from '../manifests/read/reader.ts';
import { checkSpecAgainstSchemas } from '../plan/check-schemas.ts';
import { makePlan } from '../plan/make-plan.ts';
import { viewFor, withOnlyPrintedFields } from '../report/output-options.ts';
import { scopesOfRules } from '../rules/compiled.ts';
import { evaluatorForRules, showing } from '../rules/evaluator.ts';
import type { RuleSet } from '../rules/rule-set.ts';
import { computesValues } from '../rules/values.ts';
import { clusterSource } from '../sources/cluster/cluster-source.ts';
import type { ClusterTarget } from '../sources/cluster/cluster-target.ts';
import type { CommandScope } from '../sources/source.ts';
import { countWithNoun } from '../text/wording.ts';
import { type ClusterFlags, clustersOfCommand } from './choose-clusters.ts';
import { withKeptManagers } from './keep-managers.ts';
import { applyLimitAndBatch } from './limit-and-batch.ts';
import { type Job, type RunContext, runJob } from './run-job.ts';

export interface EditCluster extends ClusterFlags {
  ruleSet: RuleSet;
  commandScope: CommandScope;
  /** Manifests that name the objects. */
  manifests?: ManifestPaths;
  chunkSize?: number;
  patchOptions: PatchOptions;
  journalOptions: JournalOptions;
}

/** Finds live objects, and edits them if the rules say how. */
export function editCluster(command: EditCluster, run: RunContext): Promise<number> {
  return runJob(prepare(command, run), run);
}

async function prepare(command: EditCluster, { runOptions, report, signal }: RunContext): Promise<Job<ClusterTarget>> {
  const { ruleSet, commandScope, manifests, chunkSize, patchOptions, journalOptions } = command;
  const { rules, selection, asked } = ruleSet;
  // Input files are checked before the kubeconfig.
  await checkOutputFiles(journalOptions, runOptions.mode === 'write');
  const named =
    manifests &&
    (await (
      await import('../sources/manifests/named-objects.ts')
    ).namedObjects({ ...manifests, isCheck: runOptions.check }, report.isVerbose));
  const { clusters, broken } = clustersOfCommand(
    command,
    new ClusterFactory(command.connection, report.events, signal),
  );

  const source = clusterSource(clusters, broken, {
    commandScope,
    named,
    ruleScopes: scopesOfRules(rules),
    typeWords: [...commandScope.targets, ...rules.flatMap(({ ruleScope }) => ruleScope.types.flat())].map(
      ({ type }) => type,
    ),
    inherits: ruleSet.inherits,
    labelSelector: selection.labelSelector,
    fieldSelector: selection.fieldSelector,
    edits: runOptions.mode !== 'query',
    isCheck: runOptions.check,
    view: await viewFor(report.format, rules.some(computesValues)),
    concurrency: patchOptions.concurrency,
    chunkSize,
  });
  const isRecorded = journalOptions.journal !== undefined || journalOptions.planFile !== undefined;
  const evaluator = evaluatorForRules(rules, { isLive: true, isRecorded });
  const plan = await makePlan({
    source,
    evaluator: showing(
      patchOptions.keepManagers
        ? await withKeptManagers(evaluator, clusters, { isUndo: false, fieldManager: patchOptions.fieldManager })
        : evaluator,
      report.format.shown,
      ruleSet.field,
    ),
    advisors: [
      new RuleAdvisor(rules, evaluator, { isLive: true, isVerbose: report.isVerbose, shown: report.format.shown }),
      new TemplateKeys(rules),
      new SystemObjects(rules, commandScope),
      new ClusterAdvisor(patchOptions.fieldManager),
    ],
    draft: (items) => items.map((item) => ({ ...item, outcome: withOnlyPrintedFields(item.outcome, report.format) })),
    keepsObjects: patchOptions.keepsObjects,
    onProgress: report.searching((seen, matches) => `Listed ${countWithNoun(seen, 'object')}, ${matches} matching`),
  });

  const { stored, lists } = ruleSet;
  const { fieldManager, keepManagers } = patchOptions;
  const warnings = [...ruleSet.warnings, ...plan.warnings, ...plan.problems];
  const origin = { clusters, undo: false, selection, rules: stored, lists, fieldManager, keepManagers, warnings };
  const keeper = new RunRecorder(journalOptions, origin, report.events.warn);
  return {
    plan: await applyLimitAndBatch(await checkSpecAgainstSchemas(plan), clusters, patchOptions, runOptions.mode),
    asked,
    rules,
    writer: clusterWriter(clusters, patchOptions, keeper, {
      signal,
      onStart: report.writing.bind(report),
      onWait: report.waiting.bind(report),
    }),
  };
}
