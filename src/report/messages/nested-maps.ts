import type { NestedMapsCodes } from '../../model/diagnostics/codes/nested-maps.ts';
import type { Messages } from './message.ts';

export const nestedMapsMessages: Messages<NestedMapsCodes> = {};
