import { typeAndName, typeAndNameWithLocation } from '../../model/object.ts';
import type { ObjectResult } from '../../model/object-result.ts';
import { escapeForTerminal } from '../../text/printable.ts';
import { describeFindings, describeIndirectSpecChanges } from '../changes.ts';
import { reasonText } from '../diagnostics.ts';
import { formatValue, valueBeforeEdit } from '../values.ts';

/** What a write did to one object, as in `service/api annotated`. */
export function formatResultLine(object: ObjectResult, withNamespace: boolean): string {
  const { ref, result, reason, display } = object;
  const name = typeAndName(ref);
  const where = typeAndNameWithLocation(ref, withNamespace).slice(name.length);
  const why = result === 'skipped' && reason ? `: ${reasonText(reason)}` : '';
  const shown = Object.keys(display.shown ?? {}).map((key) => ` ${key}=${formatValue(valueBeforeEdit(object, key))}`);
  const line = `${name} ${result === 'changed' ? 'annotated' : result}${where}${why}${describeFindings(object)}${shown.join('')}`;
  return `${[escapeForTerminal(line), ...describeIndirectSpecChanges(object)].join('\n')}\n`;
}
