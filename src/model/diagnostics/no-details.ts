/** The details of a code whose message is always the same. Pass `{}` for it. */
export type NoDetails = Record<string, never>;
