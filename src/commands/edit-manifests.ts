import { describeLeftOvers } from '../advisors/left-over.ts';
import { OverlayAdvisor } from '../advisors/overlays.ts';
import { RuleAdvisor } from '../advisors/rule-advisor.ts';
import { UnquotedAdvisor } from '../advisors/unquoted.ts';
import { type EditedFile, FileWriter } from '../apply/file-writer.ts';
import { LeftOvers } from '../manifests/left-over/left-over.ts';
import { isRegularFile } from '../manifests/read/files.ts';
import type { ManifestPaths, ReadOptions } from '../manifests/read/reader.ts';
import type { Outcome } from '../model/decision.ts';
import { makePlan } from '../plan/make-plan.ts';
import { pendingItems } from '../plan/plan.ts';
import { printsObjects } from '../report/output-options.ts';
import { documentPrinter } from '../report/printers/documents.ts';
import { evaluatorForRules, showing } from '../rules/evaluator.ts';
import type { RuleSet } from '../rules/rule-set.ts';
import { keySearchFor } from '../sources/manifests/key-search.ts';
import { manifestSource } from '../sources/manifests/manifest-source.ts';
import type { CommandScope } from '../sources/source.ts';
import { countWithNoun } from '../text/wording.ts';
import { RunError, UsageError } from '../util/errors.ts';
import { type Job, type RunContext, runJob } from './run-job.ts';

export interface EditManifests {
  ruleSet: RuleSet;
  commandScope: CommandScope;
  manifests: ManifestPaths;
  inPlace: boolean;
  nested: boolean;
}

/** Finds objects in files, and prints or rewrites those as the rules leave them. */
export function editManifests(command: EditManifests, run: RunContext): Promise<number> {
  return runJob(prepare(command, run), run);
}

async function prepare(command: EditManifests, { runOptions, report, signal }: RunContext): Promise<Job<EditedFile>> {
  const { ruleSet, commandScope, manifests, inPlace, nested } = command;
  const { format, isVerbose } = report;
  const keepsObjects = printsObjects(format);
  const writer = new FileWriter({ inPlace, keepsText: inPlace || !format.output, keepsObjects }, signal);
  const evaluator = evaluatorForRules(ruleSet.rules, { isLive: false, isRecorded: false });
  const overlays = new OverlayAdvisor(ruleSet.rules, evaluator, nested);
  const hunt = keySearchFor(ruleSet.rules, commandScope, nested);
  const leftOvers = new LeftOvers(hunt);
  const readOptions: ReadOptions = { ...manifests, isCheck: runOptions.check };
  const source = manifestSource({
    ...readOptions,
    commandScope,
    inherits: ruleSet.inherits,
    nested,
    isVerbose,
    onFile: (file) => writer.open(file),
    readsTemplates: hunt.wantedKeys.length > 0,
    onText: async (file) => {
      overlays.seeFile(file);
      await leftOvers.see(file);
    },
  });
  const plan = await makePlan({
    source,
    evaluator: showing(evaluator, format.shown, ruleSet.field),
    advisors: [
      new RuleAdvisor(ruleSet.rules, evaluator, { isLive: false, isVerbose, shown: format.shown }),
      new UnquotedAdvisor(),
      overlays,
    ],
    draft: (items, writeTargetOf) => writer.draft(items, writeTargetOf),
    keepsObjects,
    // Standard input may be the keyboard, or a program that is still writing to the same terminal.
    onProgress: manifests.paths.includes('-')
      ? () => {}
      : report.searching((seen) => `Read ${countWithNoun(seen, nested ? 'map' : 'object')}`),
  });

  const printer = inPlace ? undefined : documentPrinter(writer.drafts, format, report.printsToScreen);
  if (printer && runOptions.mode === 'write' && source.unreadable() > 0) {
    report.findings(plan);
    const unread = countWithNoun(source.unreadable(), 'unread file');
    throw new RunError(`nothing was printed, since a prune would delete the objects of ${unread}`);
  }
  const special = inPlace && pendingItems(plan.items).find(({ writeTarget }) => !isRegularFile(writeTarget.path));
  if (special) {
    throw new UsageError(
      `--in-place cannot rewrite ${special.writeTarget.path}, which is not a regular file`,
      'Use --local.',
    );
  }

  async function remains(outcomes: Outcome[]) {
    const changed = new Set(outcomes.flatMap(({ result, ref }) => (inPlace && result === 'changed' ? ref.file : [])));
    const rewritten = writer.drafts.filter(({ path }) => changed.has(path));
    const found = await leftOvers.list(new Map(rewritten.map(({ path, edited }) => [path, edited])));
    const patterns = hunt.wantedKeys.map(({ condition }) => condition.pattern);
    return describeLeftOvers(found, patterns, { nested, isVerbose });
  }
  return { plan, writer, asked: ruleSet.asked, rules: ruleSet.rules, printer, remains };
}
