/** Flags and conditions that may be a mistake: each code, with the details that its message needs. */
export interface CommandLineCodes {
  /** `lastValue` is absent for a flag whose value may hold a credential. */
  'repeated-flag': { flag: string; lastValue?: string };
  /** `flag` is spelled as the user wrote it: `--match` on the command line, and `match` in a rules file. */
  'suspicious-negation': { flag: string; key: string; value: string };
}
