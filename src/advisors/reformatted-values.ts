import { warning } from '../model/diagnostics/diagnostic.ts';
import { holdsSecretData } from '../model/secrets.ts';
import type { Advisor } from '../plan/advisor.ts';
import { formatSheetCell } from '../rules/table/sheet-cell.ts';

const MONTH_NAME = /\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*/i;

/** Warns when a table changes a value only because a spreadsheet reformatted it, for example from `007` to `7`. */
export function reformattedValueAdvisor(): Advisor {
  return {
    checkObject({ ref, matchesFieldSelector }, evaluation) {
      if (!matchesFieldSelector || evaluation?.result !== 'planned') return undefined;
      const changes = evaluation.ruleResults
        .flatMap(({ row, changes }) => (row === undefined ? [] : changes))
        .flatMap(({ key, from, to }) =>
          typeof from === 'string' &&
          typeof to === 'string' &&
          !holdsSecretData(ref, key, from) &&
          looksReformatted(from, to)
            ? { key, from, to }
            : [],
        );
      return changes.length > 0 ? [warning('respelled-value', { changes }, { objects: [ref] })] : undefined;
    },
  };
}

/** Whether `to` looks like what a spreadsheet saves after it has read `from` as a boolean, number, time or date. */
function looksReformatted(from: string, to: string): boolean {
  if (from === to) return false;
  // The cell of an exported sheet is read as plain text if its `was` column has been deleted.
  if (to.startsWith('json:') && to === formatSheetCell(from)) return true;
  if (/^(true|false)$/i.test(from)) return to === from.toUpperCase();
  return isSameNumber(from, to) || isSameTime(from, to) || isSameDate(from, to);
}

function isSameNumber(from: string, to: string): boolean {
  const [before, after] = [parseNumber(from), parseNumber(to)];
  if (before === undefined || after === undefined) return false;
  // A spreadsheet keeps 15 significant digits. In scientific notation, it saves only the digits that it shows.
  const mantissa = /^(.*)E[+-]/.exec(to)?.[1];
  const digits = Math.min(mantissa?.replace(/\D/g, '').length || 15, 15);
  return before.toPrecision(digits) === after.toPrecision(digits);
}

function parseNumber(text: string): number | undefined {
  const [, digits, percent] = /^\$?([+-]?\.?\d[\d,.]*(?:e[+-]?\d+)?)(%?)$/i.exec(text.trim()) ?? [];
  const number = Number(digits?.replaceAll(',', ''));
  if (!Number.isFinite(number)) return undefined;
  return percent ? number / 100 : number;
}

function isSameTime(from: string, to: string): boolean {
  const before = parseTimeAsSeconds(from);
  return before !== undefined && before === parseTimeAsSeconds(to);
}

function parseTimeAsSeconds(text: string): number | undefined {
  const [, hours, minutes, seconds = 0, amOrPm] = /^(\d+):(\d+)(?::(\d+(?:\.\d+)?))? ?([AP]M)?$/i.exec(text) ?? [];
  if (hours === undefined) return undefined;
  const hour = amOrPm ? (Number(hours) % 12) + (/p/i.test(amOrPm) ? 12 : 0) : Number(hours);
  return hour * 3600 + Number(minutes) * 60 + Number(seconds);
}

/** Whether both texts have the same date parts in different formats. A spreadsheet may have added a year or a day. */
function isSameDate(from: string, to: string): boolean {
  const [before, after] = [parseDateParts(from), parseDateParts(to)];
  if (!before || !after) return false;
  // If the format is the same, as in 2024-01-02 and 2024-02-01, the user really changed the date.
  const formatOf = (text: string) => text.replace(/\d/g, '0').replace(MONTH_NAME, 'M');
  if (formatOf(from) === formatOf(to)) return false;
  return before.every((part) => after.includes(part)) || after.every((part) => before.includes(part));
}

/** The day, month and year of a date, in the order of the text. A year is cut to its last two digits. */
function parseDateParts(text: string): number[] | undefined {
  const withMonthNumber = text.replace(MONTH_NAME, (_, month) =>
    String('janfebmaraprmayjunjulaugsepoctnovdec'.indexOf(month.toLowerCase()) / 3 + 1),
  );
  const date = /^\d{1,4}(?:[-/ ]\d{1,4}(?:(?:[-/]|,? )\d{2,4}|[-/]\d)?|\.\d{1,2}\.\d{2,4})(?=$|[T ]\d+:)/.exec(
    withMonthNumber,
  )?.[0];
  return date?.split(/\D+/).map((part) => Number(part) % 100);
}
