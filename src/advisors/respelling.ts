const MONTH = /\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*/i;

/** Whether `to` looks like what a spreadsheet saves after it has taken `from` for a boolean, number, time or date. */
export function looksRespelled(from: string, to: string): boolean {
  if (from === to) return false;
  if (/^(true|false)$/i.test(from)) return to === from.toUpperCase();
  return isSameNumber(from, to) || isSameTime(from, to) || isSameDate(from, to);
}

function isSameNumber(from: string, to: string): boolean {
  const [before, after] = [numberIn(from), numberIn(to)];
  if (before === undefined || after === undefined) return false;
  // A spreadsheet keeps 15 digits, and shows fewer beside an exponent.
  const mantissa = /^(.*)E[+-]/.exec(to)?.[1];
  const digits = Math.min(mantissa?.replace(/\D/g, '').length || 15, 15);
  return before.toPrecision(digits) === after.toPrecision(digits);
}

function numberIn(text: string): number | undefined {
  const [, digits, percent] = /^\$?([+-]?\.?\d[\d,.]*(?:e[+-]?\d+)?)(%?)$/i.exec(text.trim()) ?? [];
  const number = Number(digits?.replaceAll(',', ''));
  if (!Number.isFinite(number)) return undefined;
  return percent ? number / 100 : number;
}

function isSameTime(from: string, to: string): boolean {
  const before = secondsIn(from);
  return before !== undefined && before === secondsIn(to);
}

function secondsIn(text: string): number | undefined {
  const [, hours, minutes, seconds = 0, half] = /^(\d+):(\d+)(?::(\d+(?:\.\d+)?))? ?([AP]M)?$/i.exec(text) ?? [];
  if (hours === undefined) return undefined;
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  return hour * 3600 + Number(minutes) * 60 + Number(seconds);
}

/** The same numbers in another notation, to which a spreadsheet may have added a year or a day. */
function isSameDate(from: string, to: string): boolean {
  const [before, after] = [datePartsIn(from), datePartsIn(to)];
  if (!before || !after) return false;
  // In one notation, as from 2024-01-02 to 2024-02-01, it is another date.
  const notation = (text: string) => text.replace(/\d/g, '0').replace(MONTH, 'M');
  if (notation(from) === notation(to)) return false;
  return before.every((part) => after.includes(part)) || after.every((part) => before.includes(part));
}

function datePartsIn(text: string): number[] | undefined {
  const numeric = text.replace(MONTH, (_, month) =>
    String('janfebmaraprmayjunjulaugsepoctnovdec'.indexOf(month.toLowerCase()) / 3 + 1),
  );
  const date = /^\d{1,4}(?:[-/ ]\d{1,4}(?:(?:[-/]|,? )\d{2,4}|[-/]\d)?|\.\d{1,2}\.\d{2,4})(?=$|[T ]\d+:)/.exec(
    numeric,
  )?.[0];
  return date?.split(/\D+/).map((part) => Number(part) % 100);
}
