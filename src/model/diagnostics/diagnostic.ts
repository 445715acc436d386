import type { FileLocation } from '../../util/errors.ts';
import type { ObjectRef } from '../object.ts';
import type { AdviceCodes } from './codes/advice.ts';
import type { BreakageCodes } from './codes/breakage.ts';
import type { BuildsCodes } from './codes/builds.ts';
import type { ClusterStoreCodes } from './codes/cluster-store.ts';
import type { CommandLineCodes } from './codes/command-line.ts';
import type { FieldsCodes } from './codes/fields.ts';
import type { HealthCodes } from './codes/health.ts';
import type { HistoryCodes } from './codes/history.ts';
import type { ManifestEditsCodes } from './codes/manifest-edits.ts';
import type { ManifestsCodes } from './codes/manifests.ts';
import type { NamespacesCodes } from './codes/namespaces.ts';
import type { NestedMapsCodes } from './codes/nested-maps.ts';
import type { PatchesCodes } from './codes/patches.ts';
import type { RulesCodes } from './codes/rules.ts';
import type { RunCodes } from './codes/run.ts';
import type { SearchCodes } from './codes/search.ts';
import type { SourceEditsCodes } from './codes/source-edits.ts';
import type { TablesCodes } from './codes/tables.ts';
import type { TracesCodes } from './codes/traces.ts';
import type { ValuePartsCodes } from './codes/value-parts.ts';

/** Every code, with the details that its message needs. `report/messages/` has the words. */
export interface DetailsByCode
  extends RulesCodes,
    ManifestEditsCodes,
    CommandLineCodes,
    TablesCodes,
    FieldsCodes,
    SearchCodes,
    NamespacesCodes,
    SourceEditsCodes,
    ManifestsCodes,
    PatchesCodes,
    BreakageCodes,
    BuildsCodes,
    TracesCodes,
    ValuePartsCodes,
    NestedMapsCodes,
    HistoryCodes,
    ClusterStoreCodes,
    AdviceCodes,
    HealthCodes,
    RunCodes {}

/** Scripts use these in `--warnings-as-errors`, so a released code keeps its name and its meaning. */
export type Code = keyof DetailsByCode;

/** Why an object failed or was skipped. `rule` is the name of the rule that caused it, if that rule has a name. */
export type Reason = { [C in Code]: { code: C; details: DetailsByCode[C]; rule?: string } }[Code];

/** An error makes the exit code 1. A warning does so only with `--warnings-as-errors`. */
export type Severity = 'warning' | 'error';

/** What a diagnostic is about. It may be about none of these. */
export interface DiagnosticSubjects {
  /** An object in a manifest has its file and line in its reference. */
  objects: ObjectRef[];
  /** Places that are not objects, such as a line of a rules file. */
  locations: FileLocation[];
  /** The contexts that it is about as a whole, in a run that names its contexts. */
  contexts: string[];
}

/**
 * Why a warning needs no message of its own in text output. It still counts for `--warnings-as-errors`, and `-o sarif`
 * still has it.
 */
export type Redundancy = 'another warning has the same cause' | 'an earlier step showed it';

/** A warning or an error, as data. */
export type Diagnostic = Reason & DiagnosticSubjects & { severity: Severity; redundancy?: Redundancy };

export function reason<C extends Code>(code: C, details: DetailsByCode[C]): Reason {
  return { code, details } as Reason;
}

export function warning<C extends Code>(
  code: C,
  details: DetailsByCode[C],
  subjects?: Partial<DiagnosticSubjects>,
): Diagnostic {
  return diagnostic('warning', reason(code, details), subjects);
}

export function errorDiagnostic<C extends Code>(
  code: C,
  details: DetailsByCode[C],
  subjects?: Partial<DiagnosticSubjects>,
): Diagnostic {
  return diagnostic('error', reason(code, details), subjects);
}

export function diagnostic(
  severity: Severity,
  cause: Reason,
  { objects = [], locations = [], contexts = [] }: Partial<DiagnosticSubjects> = {},
): Diagnostic {
  return { ...cause, severity, objects, locations, contexts };
}

export function hasErrors(diagnostics: Diagnostic[]): boolean {
  return diagnostics.some(({ severity }) => severity === 'error');
}

/** Ends the run with exit code 1, and has these diagnostics reported as errors. */
export class FatalDiagnostics extends Error {
  readonly diagnostics: Diagnostic[];

  constructor(diagnostics: Diagnostic[]) {
    super(diagnostics.map(({ code }) => code).join(', '));
    this.diagnostics = diagnostics.map((one) => ({ ...one, severity: 'error' }));
  }
}
