import type { ParsedFile } from '../manifests/read/reader.ts';
import { type Evaluation, noLongerMatches } from '../model/decision.ts';
import type { Diagnostic } from '../model/diagnostics/diagnostic.ts';
import { typeAndNameWithLocation } from '../model/object.ts';
import { objectEditFromEvaluation } from '../model/object-edit.ts';
import { type DisplayValuesPicker, previewFromEvaluation } from '../model/object-result.ts';
import type { Candidate, Evaluator } from '../rules/evaluator.ts';
import { forEachWithRegexTimeLimit, RegexTimeoutError } from '../select/regex-time-limit.ts';
import type { SearchSummary, Source, SourceItem } from '../sources/source.ts';
import type { Advisor } from './advisor.ts';
import { captureStateBeforePatch, type PendingItem, type Plan, type PlanItem } from './plan.ts';

export interface PlanOptions<SourceTarget, WriteTarget> {
  source: Source<SourceTarget>;
  evaluator: Evaluator;
  advisors: Advisor<SourceTarget>[];
  pickDisplayValues: DisplayValuesPicker;
  /**
   * Prepares the matches of one file for a writer, while the parsed file is still in memory.
   * For a source that has no files, the two kinds of target must be the same.
   */
  prepareFile?: (file: ParsedFile, matches: PageMatch<SourceTarget>[]) => PreparedFile<WriteTarget>;
  onProgress: (seen: number, matches: number) => void;
}

export interface PageMatch<SourceTarget> {
  item: PlanItem<SourceTarget>;
  target: SourceTarget;
}

export interface PreparedFile<WriteTarget> {
  /** One for each match. It is a failure if the change cannot be stored. */
  items: PlanItem<WriteTarget>[];
  /** The file with its edits, if the run needs it for its output. */
  output?: WriteTarget;
}

/** Evaluates every object of a source, and collects the matches and the warnings. */
export async function makePlan<SourceTarget, WriteTarget = SourceTarget>(
  options: PlanOptions<SourceTarget, WriteTarget>,
): Promise<Plan<WriteTarget> & { outputFiles: WriteTarget[] }> {
  const { source, evaluator, advisors, prepareFile, onProgress } = options;
  const objectAdvisors = advisors.filter(({ checkObject }) => checkObject);
  const found: PlanItem<WriteTarget>[] = [];
  const outputFiles: WriteTarget[] = [];
  const objectWarnings: Diagnostic[] = [];
  let seen = 0;

  const search = await source.search(async (page, file) => {
    if (file) for (const advisor of advisors) await advisor.visitFile?.(file);
    const matches: PageMatch<SourceTarget>[] = [];
    const items: PlanItem<unknown>[] = [];
    await forEachWithRegexTimeLimit(
      page,
      (sourceItem) => sourceItem.is === 'present' && evaluator.evaluate(sourceItem),
      // This is one function on purpose. V8 compiles the evaluator again for each function that all objects pass through.
      (sourceItem) => {
        if (sourceItem.is === 'absent') return items.push(itemForAbsentObject(sourceItem));
        try {
          const evaluation = evaluator.evaluate(sourceItem);
          for (const advisor of objectAdvisors) {
            const warnings = advisor.checkObject?.(sourceItem, evaluation);
            if (!warnings) continue;
            for (const warning of warnings)
              objectWarnings.push(source.addLines?.(warning, sourceItem.writeTarget) ?? warning);
          }
          if (!evaluation) return;
          const item = itemForMatch(sourceItem, evaluation, options);
          matches.push({ item, target: sourceItem.writeTarget });
          return items.push(item);
        } catch (error) {
          if (error instanceof RegexTimeoutError)
            error.hints.unshift(`It was reading ${typeAndNameWithLocation(sourceItem.ref)}. Nothing was written.`);
          throw error;
        }
      },
    );
    const prepared = file && prepareFile?.(file, matches);
    if (prepared?.output) outputFiles.push(prepared.output);
    for (const item of prepared?.items ?? items) found.push(item as PlanItem<WriteTarget>);
    seen += page.length;
    onProgress(seen, found.length);
  });

  const {
    matches: items,
    variesBy,
    diagnostics: duplicates = [],
  } = search.sortMatches(found, ({ preview }) => preview.ref);
  const previews = items.map(({ preview }) => preview);
  const planWarnings = await Promise.all(advisors.map((advisor) => advisor.checkPlan?.(previews) ?? []));
  const warnings = [objectWarnings, ...planWarnings].flatMap((list) => inOrderOfObjects(list, search));
  const diagnostics = [...search.diagnostics, ...duplicates, ...warnings];
  return { items, searched: search.searched, variesBy, diagnostics, outputFiles };
}

/** A message lists contexts and gives an example. They must not depend on which response arrived first. */
function inOrderOfObjects(warnings: Diagnostic[], { compareObjects }: SearchSummary): Diagnostic[] {
  if (!compareObjects) return warnings;
  return warnings.toSorted(({ objects: [a] }, { objects: [b] }) =>
    a && b ? compareObjects(a, b) : Number(Boolean(a)) - Number(Boolean(b)),
  );
}

function itemForAbsentObject({ ref, evaluation }: SourceItem<unknown> & { is: 'absent' }): PlanItem<never> {
  const preview = previewFromEvaluation(ref, evaluation);
  if (evaluation.result !== 'failed') return { is: 'final', preview };
  return { is: 'unreadable', preview, edit: objectEditFromEvaluation(ref, evaluation) };
}

function itemForMatch<SourceTarget>(
  { ref, object, row, writeTarget, isInRuleScope, namespaceLookup }: SourceItem<SourceTarget> & { is: 'present' },
  evaluation: Evaluation,
  { evaluator, pickDisplayValues }: Pick<PlanOptions<unknown, unknown>, 'evaluator' | 'pickDisplayValues'>,
): PlanItem<SourceTarget> {
  const preview = previewFromEvaluation(ref, evaluation, { row, ...pickDisplayValues(object, evaluation) });
  const { result, changes, patchDetails } = evaluation;
  if (result !== 'planned' && !patchDetails?.handsBack) {
    const alreadyMade = result === 'unchanged' ? patchDetails?.alreadyMade : undefined;
    return { is: 'final', preview, edit: alreadyMade && objectEditFromEvaluation(ref, evaluation, object) };
  }
  return {
    is: 'pending',
    preview,
    edit: objectEditFromEvaluation(ref, evaluation, object),
    writeTarget,
    stateBeforePatch: captureStateBeforePatch(object, changes),
    reevaluate: reevaluatorFor(evaluator, { ref, isInRuleScope, namespaceLookup }),
    pickDisplayValues,
  };
}

/** This is a separate function so that the closure it returns does not keep the listed object in memory. */
function reevaluatorFor(
  evaluator: Evaluator,
  known: Pick<Candidate, 'ref' | 'isInRuleScope' | 'namespaceLookup'>,
): PendingItem<unknown>['reevaluate'] {
  return (object, matchesFieldSelector) => {
    const candidate = { ...known, object, matchesFieldSelector };
    const evaluation = evaluator.evaluate(candidate);
    return (
      evaluation ?? {
        ...noLongerMatches,
        selectedAnnotations: evaluator.selectedAnnotations(candidate),
        ruleResults: [],
      }
    );
  };
}
