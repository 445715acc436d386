import { advisorsForBuilds } from '../advisors/built-objects.ts';
import { advisorsForRules } from '../advisors/for-rules.ts';
import { advisorPerMap } from '../advisors/per-map.ts';
import { unevaluatedMapAdvisor } from '../advisors/unevaluated-maps.ts';
import { unknownNamespaceAdvisor } from '../advisors/unknown-namespaces.ts';
import { printingWriter, renderBuilds } from '../apply/render-builds.ts';
import type { Build, BuildOutput, BuiltObject } from '../builds/build.ts';
import { type BuildFlags, findNamedBuilds, runNamedBuilds } from '../builds/named-builds.ts';
import { PrivateCopy } from '../builds/private-copy.ts';
import { snapshotSources } from '../builds/proof/source-snapshot.ts';
import { isInFolder } from '../builds/repository.ts';
import { Tracer } from '../builds/trace/tracer.ts';
import { makePlan } from '../plan/make-plan.ts';
import type { Plan } from '../plan/plan.ts';
import { displayPickerFor } from '../report/output-options.ts';
import { documentPrinter } from '../report/printers/documents.ts';
import { scopesOfRules } from '../rules/compiled-rule.ts';
import { evaluatorForRules } from '../rules/evaluator.ts';
import { evaluatorForNestedMaps } from '../rules/nested-evaluator.ts';
import type { RuleSet } from '../rules/rule-set.ts';
import { buildSource } from '../sources/builds/build-source.ts';
import { ManifestNamespaceMatcher } from '../sources/manifests/namespace-manifests.ts';
import type { CommandScope } from '../sources/source.ts';
import { UsageError } from '../util/errors.ts';
import { addSourceLines } from './add-source-lines.ts';
import { startBuildContext } from './build-context.ts';
import { prepareSourceEdits } from './edit-sources.ts';
import type { PreparedPlan, RunContext } from './run-context.ts';
import { runPreparedPlan } from './run-prepared-plan.ts';

/** A command line with `-k` or `--build`, and with `--local` or `--in-place`. */
export interface EditBuildsCommand {
  ruleSet: RuleSet;
  commandScope: CommandScope;
  builds: BuildFlags;
  inPlace: boolean;
}

/** Applies the rules to built objects, and then prints them or edits their sources. Returns the exit code. */
export function editBuilds(command: EditBuildsCommand, context: RunContext): Promise<number> {
  return runPreparedPlan(preparePlan(command, context), context);
}

async function preparePlan(command: EditBuildsCommand, context: RunContext): Promise<PreparedPlan<BuiltObject>> {
  const { ruleSet, inPlace } = command;
  const { rules, selectedKeys } = ruleSet;
  const { builds, skippedCaches } = await findNamedBuilds(command.builds);
  const buildContext = startBuildContext(context);
  if (inPlace) refuseBuildsOutside(buildContext.repositoryRoot, builds);
  // A command may itself write files in the repository, so with a command the snapshot is taken after the builds.
  const snapshot = () => snapshotSources(builds, buildContext.repositoryRoot);
  const earlySnapshot = inPlace && builds.every(({ is }) => is === 'kustomization') ? await snapshot() : undefined;
  const outputs = await runNamedBuilds(builds, buildContext);
  const tracer = new Tracer(new PrivateCopy(buildContext));
  const planned = await planChanges(outputs, skippedCaches, command, context);
  const plan = await addSourceLines(planned, { outputs, rules, inPlace, tracer }, context);

  if (inPlace) {
    const findChangedSource = earlySnapshot ?? (await snapshot());
    return {
      ...(await prepareSourceEdits(plan, outputs, findChangedSource, tracer).finally(tracer.copy.remove)),
      selectedKeys,
      rules,
    };
  }

  tracer.copy.remove();
  const rendered = renderBuilds(outputs, plan, !context.output.output);
  const printer = documentPrinter(rendered, context.output);
  return { plan: rendered.plan, writer: printingWriter, selectedKeys, rules, printer };
}

/** A built object is whole, so the rules evaluate it as they evaluate a live one. */
function planChanges(
  outputs: BuildOutput[],
  skippedCaches: string[],
  { ruleSet: { rules, field }, commandScope }: EditBuildsCommand,
  { output, runOptions }: RunContext,
): Promise<Plan<BuiltObject>> {
  const nested = rules.some((rule) => rule.nested);
  const mapEvaluator = evaluatorForRules(rules, { isLive: false, isRecorded: false });
  const evaluator = nested ? evaluatorForNestedMaps(rules, mapEvaluator, { isLive: false }) : mapEvaluator;
  const ruleAdvisors = advisorsForRules(rules, mapEvaluator, { isLive: false, shown: output.shown });
  const namespaceMatcher = new ManifestNamespaceMatcher(
    scopesOfRules(rules),
    mapEvaluator.namespaceLabelsForRule,
    runOptions.check,
  );
  return makePlan({
    source: buildSource(outputs, commandScope, skippedCaches, namespaceMatcher),
    evaluator,
    advisors: [
      ...(nested ? [advisorPerMap(ruleAdvisors), unevaluatedMapAdvisor(rules, mapEvaluator)] : ruleAdvisors),
      ...advisorsForBuilds(rules, evaluator, commandScope),
      unknownNamespaceAdvisor(namespaceMatcher, evaluator, commandScope),
    ],
    pickDisplayValues: displayPickerFor(output, field),
    onProgress: () => {},
  });
}

function refuseBuildsOutside(repositoryRoot: string, builds: Build[]): void {
  for (const build of builds) {
    if (build.is === 'command' || isInFolder(repositoryRoot, build.kustomization.folder)) continue;
    throw new UsageError(
      `--in-place writes only in the repository ${repositoryRoot}, and ${build.name} is outside it`,
      'Run the command in the repository that has this kustomization.',
    );
  }
}
