import { advisorsForRules } from '../advisors/for-rules.ts';
import { leftoverDiagnostics } from '../advisors/leftovers.ts';
import { nonStringValueAdvisor } from '../advisors/non-string-values.ts';
import { patchAdvisor } from '../advisors/patches.ts';
import { unknownNamespaceAdvisor } from '../advisors/unknown-namespaces.ts';
import { FileWriter } from '../apply/file-writer.ts';
import { type EditedFile, prepareFile } from '../apply/prepare-file.ts';
import { LeftoverFinder } from '../manifests/leftovers/leftover-finder.ts';
import { manifestOfOwnMap } from '../manifests/nested/enclosing-object.ts';
import { isRegularFile } from '../manifests/read/files.ts';
import type { ManifestPaths } from '../manifests/read/reader.ts';
import type { ObjectResult } from '../model/object-result.ts';
import { makePlan } from '../plan/make-plan.ts';
import { type Plan, pendingItems } from '../plan/plan.ts';
import { displayPickerFor, printsObjects } from '../report/output-options.ts';
import { documentPrinter } from '../report/printers/documents.ts';
import type { Report } from '../report/report.ts';
import { scopesOfRules } from '../rules/compiled-rule.ts';
import { evaluatorForRules } from '../rules/evaluator.ts';
import type { RuleSet } from '../rules/rule-set.ts';
import { keySearchFor } from '../sources/manifests/key-search.ts';
import { manifestSource } from '../sources/manifests/manifest-source.ts';
import type { ManifestTarget } from '../sources/manifests/manifest-target.ts';
import { ManifestNamespaceMatcher } from '../sources/manifests/namespace-manifests.ts';
import type { CommandScope } from '../sources/source.ts';
import { countWithNoun } from '../text/wording.ts';
import { RunError, UsageError } from '../util/errors.ts';
import { breakageChecksFor } from './breakage-checks.ts';
import type { PreparedPlan, RunContext } from './run-context.ts';
import { runPreparedPlan } from './run-prepared-plan.ts';

/** A command line with `--local` or `--in-place`. */
export interface EditManifestsCommand {
  ruleSet: RuleSet;
  commandScope: CommandScope;
  manifests: ManifestPaths;
  inPlace: boolean;
  nested: boolean;
}

/** Applies the rules to the objects in files, and then prints or rewrites the files. Returns the exit code. */
export function editManifests(command: EditManifestsCommand, context: RunContext): Promise<number> {
  return runPreparedPlan(preparePlan(command, context), context);
}

async function preparePlan(command: EditManifestsCommand, context: RunContext): Promise<PreparedPlan<EditedFile>> {
  const { ruleSet, commandScope, manifests, inPlace, nested } = command;
  const { runOptions, output, report, signal } = context;
  const renderOptions = { inPlace, needsText: inPlace || !output.output, needsObjects: printsObjects(output) };
  const evaluator = evaluatorForRules(ruleSet.rules, { isLive: false, isRecorded: false });
  const namespaceMatcher = new ManifestNamespaceMatcher(
    scopesOfRules(ruleSet.rules),
    evaluator.namespaceLabelsForRule,
    runOptions.check,
  );
  const keySearch = keySearchFor(ruleSet.rules, commandScope, (scope, ref): boolean =>
    source.mayMatchNamespaceSelector(scope, ref),
  );
  const leftoverFinder = new LeftoverFinder(keySearch);
  const search = {
    ...manifests,
    isCheck: runOptions.check,
    commandScope,
    readsNamespaces: ruleSet.readsNamespaces,
    namespaceMatcher,
    rules: ruleSet.rules,
    nested,
    readsOtherFiles: keySearch.wantedKeys.length > 0,
  };
  const source = manifestSource(search);
  const breakage = await breakageChecksFor(source.reader, ruleSet.rules, evaluator, search, renderOptions);
  const { outputFiles, ...plan } = await makePlan({
    source,
    evaluator,
    advisors: [
      patchAdvisor(evaluator),
      unknownNamespaceAdvisor(namespaceMatcher, evaluator, commandScope),
      ...advisorsForRules(ruleSet.rules, evaluator, { isLive: false, shown: output.shown }),
      nonStringValueAdvisor<ManifestTarget>((target) => manifestOfOwnMap(target)?.nonStringEntries),
      ...breakage.advisors,
      { visitFile: (file) => leftoverFinder.searchFile(file) },
    ],
    pickDisplayValues: displayPickerFor(output, ruleSet.field),
    prepareFile: (file, matches) => prepareFile(file, breakage.protect(file, matches), renderOptions),
    // Show no spinner while reading standard input. The user, or another program, may be writing to the same terminal.
    onProgress: manifests.paths.includes('-')
      ? () => {}
      : report.showSearchProgress((count) => `Read ${countWithNoun(count, nested ? 'map' : 'object')}`),
  });
  if (source.reader.isKustomizeTree) report.suggestBuilds();

  const texts = outputFiles.map(({ editedText }) => editedText);
  const objects = outputFiles.flatMap((file) => file.objects);
  const printer = inPlace ? undefined : documentPrinter({ texts, objects }, output);
  if (printer && runOptions.mode === 'write') refuseIncompleteOutput(plan, report);
  if (inPlace) refuseSpecialFiles(plan);

  async function findLeftovers(results: ObjectResult[]) {
    const changedPaths = new Set(results.filter(({ result }) => result === 'changed').map(({ ref }) => ref.file));
    const editedFiles = pendingItems(plan.items).map(({ writeTarget }) => writeTarget);
    const rewritten = inPlace ? editedFiles.filter(({ path }) => changedPaths.has(path)) : [];
    const leftovers = await leftoverFinder.list(new Map(rewritten.map(({ path, editedText }) => [path, editedText])));
    const keyPatterns = keySearch.wantedKeys.map(({ condition }) => condition.pattern);
    return leftoverDiagnostics(leftovers, keyPatterns);
  }
  const writer = new FileWriter({ inPlace }, signal);
  return { plan, writer, selectedKeys: ruleSet.selectedKeys, rules: ruleSet.rules, printer, findLeftovers };
}

/** The output of `--local` is often piped to kubectl, so it must have every object or none. */
function refuseIncompleteOutput({ diagnostics }: Plan<EditedFile>, report: Report): void {
  const unreadableCount = diagnostics.filter(({ code }) => code === 'unreadable-manifest').length;
  if (unreadableCount === 0) return;
  report.diagnostics(diagnostics);
  throw new RunError(
    `nothing was printed, because the output would lack the objects of ${countWithNoun(unreadableCount, 'unread file')}, and kubectl apply --prune would delete them`,
    'Correct the files that cannot be read, and run the command again.',
  );
}

/** A pipe or a device can be read, but it cannot be replaced. */
function refuseSpecialFiles({ items }: Plan<EditedFile>): void {
  const item = pendingItems(items).find(({ writeTarget }) => !isRegularFile(writeTarget.path));
  if (!item) return;
  throw new UsageError(
    `--in-place cannot rewrite ${item.writeTarget.path}, which is not a regular file`,
    'Use --local to print the edited manifests.',
  );
}
