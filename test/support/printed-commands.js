/** The command that a run printed after `To finish:` or `To undo:`. */
export function printedCommand(purpose, { stderr }) {
  return new RegExp(`To ${purpose}: (.*)`).exec(stderr)[1];
}
