import type { BreakageCodes } from '../../model/diagnostics/codes/breakage.ts';
import type { Messages } from './message.ts';

export const breakageMessages: Messages<BreakageCodes> = {};
