import type { Diagnostic } from '../../model/diagnostics/diagnostic.ts';
import type { ObjectResult } from '../../model/object-result.ts';
import { exitCodes } from '../../util/errors.ts';
import { collectFindings } from './findings.ts';
import { formatGithubCommands } from './github.ts';
import { formatSarif } from './sarif.ts';

/** The whole output of `-o sarif` or `-o github`. */
export function formatFindings(
  format: 'sarif' | 'github',
  objects: ObjectResult[],
  diagnostics: Diagnostic[],
  { isCheck, exitCode }: { isCheck: boolean; exitCode: number },
): string {
  const findings = collectFindings(objects, diagnostics, isCheck);
  if (format === 'github') return formatGithubCommands(findings);
  return formatSarif(findings, exitCode === exitCodes.done || exitCode === exitCodes.unexpectedMatches);
}
