import { jsonLine } from '../../formats/json.ts';
import { type Outcome, ruleNames } from '../../model/decision.ts';
import { visibleChanges } from '../changes.ts';
import { otherChangesOf } from '../server-changes.ts';

/** An object's line in `-o jsonl`. */
export function formatRecord(outcome: Outcome): string {
  const { ref, result, reason, annotations, shown } = outcome;
  const names = ruleNames(outcome.steps);
  const rules = names.length > 0 ? names : undefined;
  const { file, line, path } = ref;
  return jsonLine({
    ...(ref.kind ? ref : { file, line, path }),
    result,
    reason,
    rules,
    annotations,
    shown,
    changes: visibleChanges(outcome),
    serverChanges: otherChangesOf(outcome),
  });
}
