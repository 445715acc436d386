import { formatJsonLine } from '../../formats/json.ts';
import { ruleNames } from '../../model/decision.ts';
import type { ObjectResult } from '../../model/object-result.ts';
import { describeServerChangePath } from '../../model/server-changes.ts';
import { redactedChanges } from '../changes.ts';
import { reasonText } from '../diagnostics.ts';
import { selectedEntries } from '../values.ts';

/** One line of `-o jsonl`. Scripts read these fields, so they must stay compatible. */
export function formatJsonlRecord(object: ObjectResult): string {
  const { ref, result, reason, display, indirectSpecChanges } = object;
  const { file, line, path } = ref;
  const rules = ruleNames(object.ruleResults);
  return formatJsonLine({
    // A nested map outside any object has no kind and no name.
    ...(ref.kind ? ref : { file, line, path }),
    result,
    reason: reason && reasonText(reason),
    rules: rules.length > 0 ? rules : undefined,
    annotations: selectedEntries(display),
    shown: display.shown,
    changes: redactedChanges(object),
    serverChanges: indirectSpecChanges?.map((change) => ({
      path: describeServerChangePath(change.path),
      from: change.from,
      to: change.to,
    })),
  });
}
