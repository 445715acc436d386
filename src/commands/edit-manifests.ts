import { describeLeftOvers } from '../advice/left-over.ts';
import { OverlayAdvisor } from '../advice/overlays.ts';
import { RuleAdvisor } from '../advice/rule-advisor.ts';
import { UnquotedAdvisor } from '../advice/unquoted.ts';
import { type Draft, FileWriter } from '../apply/file-writer.ts';
import { RunError, UsageError } from '../errors.ts';
import { isRegularFile } from '../manifests/files.ts';
import { LeftOvers } from '../manifests/left-over/left-over.ts';
import type { ManifestPaths, ReadOptions } from '../manifests/reader.ts';
import type { Outcome } from '../model/verdict.ts';
import { makePlan } from '../plan/make-plan.ts';
import { pendingIn } from '../plan/plan.ts';
import { documentPrinter } from '../report/documents.ts';
import { printsObjects } from '../report/format.ts';
import { judgeBy, showing } from '../rules/judge.ts';
import type { RuleSet } from '../rules/rule-set.ts';
import { huntFor } from '../sources/manifest-hunt.ts';
import { manifestSource } from '../sources/manifests.ts';
import type { Extent } from '../sources/source.ts';
import { counted } from '../wording.ts';
import { carryOut, type Job, type Run } from './carry-out.ts';

export interface EditManifests {
  ruleSet: RuleSet;
  extent: Extent;
  manifests: ManifestPaths;
  inPlace: boolean;
  nested: boolean;
}

/** Finds objects in files, and prints or rewrites those as the rules leave them. */
export function editManifests(command: EditManifests, run: Run): Promise<number> {
  return carryOut(prepare(command, run), run);
}

async function prepare(command: EditManifests, { conduct, report, signal }: Run): Promise<Job<Draft>> {
  const { ruleSet, extent, manifests, inPlace, nested } = command;
  const { format, isVerbose } = report;
  const keepsObjects = printsObjects(format);
  const writer = new FileWriter({ inPlace, keepsText: inPlace || !format.output, keepsObjects }, signal);
  const judge = judgeBy(ruleSet.rules, { isLive: false, isRecorded: false });
  const overlays = new OverlayAdvisor(ruleSet.rules, judge, nested);
  const hunt = huntFor(ruleSet.rules, extent, nested);
  const leftOvers = new LeftOvers(hunt);
  const readOptions: ReadOptions = { ...manifests, isCheck: conduct.check };
  const source = manifestSource({
    ...readOptions,
    extent,
    inherits: ruleSet.inherits,
    nested,
    isVerbose,
    onFile: (file) => writer.open(file),
    readsTemplates: hunt.quests.length > 0,
    onText: async (file) => {
      overlays.seeFile(file);
      await leftOvers.see(file);
    },
  });
  const plan = await makePlan({
    source,
    judge: showing(judge, format.shown, ruleSet.field),
    advisors: [
      new RuleAdvisor(ruleSet.rules, judge, { isLive: false, isVerbose, shown: format.shown }),
      new UnquotedAdvisor(),
      overlays,
    ],
    draft: (items, homeOf) => writer.draft(items, homeOf),
    keepsObjects,
    // Standard input may be the keyboard, or a program that is still writing to the same terminal.
    onProgress: manifests.paths.includes('-')
      ? () => {}
      : report.searching((seen) => `Read ${counted(seen, nested ? 'map' : 'object')}`),
  });

  const printer = inPlace ? undefined : documentPrinter(writer.drafts, format, report.printsToScreen);
  if (printer && conduct.mode === 'write' && source.unreadable() > 0) {
    report.findings(plan);
    const unread = counted(source.unreadable(), 'unread file');
    throw new RunError(`nothing was printed, since a prune would delete the objects of ${unread}`);
  }
  const special = inPlace && pendingIn(plan.items).find(({ home }) => !isRegularFile(home.path));
  if (special) {
    throw new UsageError(`--in-place cannot rewrite ${special.home.path}, which is not a regular file`, 'Use --local.');
  }

  async function remains(outcomes: Outcome[]) {
    const changed = new Set(outcomes.flatMap(({ result, ref }) => (inPlace && result === 'changed' ? ref.file : [])));
    const rewritten = writer.drafts.filter(({ path }) => changed.has(path));
    const found = await leftOvers.list(new Map(rewritten.map(({ path, edited }) => [path, edited])));
    const patterns = hunt.quests.map(({ condition }) => condition.pattern);
    return describeLeftOvers(found, patterns, { nested, isVerbose });
  }
  return { plan, writer, asked: ruleSet.asked, rules: ruleSet.rules, printer, remains };
}
