/** Replaces the characters from `start` up to, but not including, `end` with `text`. */
export interface TextEdit {
  start: number;
  end: number;
  text: string;
}

/** All positions refer to the original text. Insertions at the same position keep their order. */
export function applyTextEdits(text: string, edits: TextEdit[]): string {
  let result = '';
  let position = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += text.slice(position, edit.start) + edit.text;
    position = Math.max(position, edit.end);
  }
  return result + text.slice(position);
}

export function shiftTextEdits(edits: TextEdit[], distance: number): TextEdit[] {
  return edits.map(({ start, end, text }) => ({ start: start + distance, end: end + distance, text }));
}

export function insertText(position: number, text: string): TextEdit {
  return { start: position, end: position, text };
}

export function deleteText(start: number, end: number): TextEdit {
  return { start, end, text: '' };
}
