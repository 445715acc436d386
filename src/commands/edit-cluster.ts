import { ClusterAdvisor } from '../advice/cluster-advisor.ts';
import { RuleAdvisor } from '../advice/rule-advisor.ts';
import { SystemObjects } from '../advice/system-objects.ts';
import { TemplateKeys } from '../advice/template-keys.ts';
import { clusterWriter, type Patching } from '../apply/cluster-writer.ts';
import { Fleet } from '../cluster/fleet.ts';
import type { ManifestPaths } from '../manifests/reader.ts';
import { makePlan } from '../plan/make-plan.ts';
import { withoutUnknownFields } from '../plan/unknown-fields.ts';
import { checkKeeping, type Keeping, RecordKeeper } from '../records/keeper.ts';
import { viewFor, withOnlyPrintedFields } from '../report/format.ts';
import { reachesOf } from '../rules/compiled.ts';
import { judgeBy, showing } from '../rules/judge.ts';
import type { RuleSet } from '../rules/rule-set.ts';
import { computesValues } from '../rules/values.ts';
import { clusterSource } from '../sources/cluster.ts';
import type { LiveHome } from '../sources/live.ts';
import type { Extent } from '../sources/source.ts';
import { counted } from '../wording.ts';
import { carryOut, type Job, type Run } from './carry-out.ts';
import { withKeptManagers } from './keep-managers.ts';
import { inWaves } from './waves.ts';
import { clustersOfCommand, type Whereabouts } from './whereabouts.ts';

export interface EditCluster extends Whereabouts {
  ruleSet: RuleSet;
  extent: Extent;
  /** Manifests that name the objects. */
  manifests?: ManifestPaths;
  chunkSize?: number;
  patching: Patching;
  keeping: Keeping;
}

/** Finds live objects, and edits them if the rules say how. */
export function editCluster(command: EditCluster, run: Run): Promise<number> {
  return carryOut(prepare(command, run), run);
}

async function prepare(command: EditCluster, { conduct, report, signal }: Run): Promise<Job<LiveHome>> {
  const { ruleSet, extent, manifests, chunkSize, patching, keeping } = command;
  const { rules, selection, asked } = ruleSet;
  // Input files are checked before the kubeconfig.
  await checkKeeping(keeping, conduct.mode === 'write');
  const named =
    manifests &&
    (await (
      await import('../sources/named-objects.ts')
    ).namedObjects({ ...manifests, isCheck: conduct.check }, report.isVerbose));
  const { clusters, broken } = clustersOfCommand(command, new Fleet(command.connection, report.events, signal));

  const source = clusterSource(clusters, broken, {
    extent,
    named,
    reaches: reachesOf(rules),
    typeWords: [...extent.targets, ...rules.flatMap(({ reach }) => reach.types.flat())].map(({ type }) => type),
    inherits: ruleSet.inherits,
    labelSelector: selection.labelSelector,
    fieldSelector: selection.fieldSelector,
    edits: conduct.mode !== 'query',
    isCheck: conduct.check,
    view: await viewFor(report.format, rules.some(computesValues)),
    concurrency: patching.concurrency,
    chunkSize,
  });
  const isRecorded = keeping.journal !== undefined || keeping.planFile !== undefined;
  const judge = judgeBy(rules, { isLive: true, isRecorded });
  const plan = await makePlan({
    source,
    judge: showing(
      patching.keepManagers
        ? await withKeptManagers(judge, clusters, { isUndo: false, fieldManager: patching.fieldManager })
        : judge,
      report.format.shown,
      ruleSet.field,
    ),
    advisors: [
      new RuleAdvisor(rules, judge, { isLive: true, isVerbose: report.isVerbose, shown: report.format.shown }),
      new TemplateKeys(rules),
      new SystemObjects(rules, extent),
      new ClusterAdvisor(patching.fieldManager),
    ],
    draft: (items) => items.map((item) => ({ ...item, outcome: withOnlyPrintedFields(item.outcome, report.format) })),
    keepsObjects: patching.keepsObjects,
    onProgress: report.searching((seen, matches) => `Listed ${counted(seen, 'object')}, ${matches} matching`),
  });

  const { stored, lists } = ruleSet;
  const { fieldManager, keepManagers } = patching;
  const warnings = [...ruleSet.warnings, ...plan.warnings, ...plan.problems];
  const origin = { clusters, undo: false, selection, rules: stored, lists, fieldManager, keepManagers, warnings };
  const keeper = new RecordKeeper(keeping, origin, report.events.warn);
  return {
    plan: await inWaves(await withoutUnknownFields(plan), clusters, patching, conduct.mode),
    asked,
    rules,
    writer: clusterWriter(clusters, patching, keeper, {
      signal,
      onStart: report.writing.bind(report),
      onWait: report.waiting.bind(report),
    }),
  };
}
