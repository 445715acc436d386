import path from 'node:path';
import type { Build, BuildContext, BuildOutput, BuiltObject } from '../builds/build.ts';
import { kustomizationsReadBy } from '../builds/kustomizations.ts';
import { PrivateCopy } from '../builds/private-copy.ts';
import { isInFolder } from '../builds/repository.ts';
import type { BuildTrace } from '../builds/trace/layer.ts';
import { keyOfDiagnostic, keysOfResult, locationOf, resultWithLines } from '../builds/trace/source-lines.ts';
import { Tracer, type WantedKeys } from '../builds/trace/tracer.ts';
import { folderAndParents } from '../manifests/read/files.ts';
import { manifestRef } from '../manifests/read/manifest.ts';
import { type Diagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import type { FieldKey } from '../model/field.ts';
import { typeName } from '../model/object.ts';
import type { ObjectResult } from '../model/object-result.ts';
import { type Plan, previewsInPlan } from '../plan/plan.ts';
import { printsObjects } from '../report/output-options.ts';
import type { CompiledRule } from '../rules/compiled-rule.ts';
import { numberRepeat, OCCURRENCE_IN_FILE, type RefWithOccurrence } from '../rules/table/origin.ts';
import { RunError } from '../util/errors.ts';
import { groupBy } from '../util/group-by.ts';
import type { RunContext } from './run-context.ts';

interface PlannedBuilds {
  outputs: BuildOutput[];
  rules: CompiledRule[];
  inPlace: boolean;
  tracer: Tracer;
}

/** Gives results and diagnostics the file and line of their source. A build that cannot be traced only loses those. */
export async function addSourceLines(
  plan: Plan<BuiltObject>,
  { outputs, rules, inPlace, tracer }: PlannedBuilds,
  context: RunContext,
): Promise<Plan<BuiltObject>> {
  const selections = rules.map(({ selection }) => selection);
  const builtAt = builtObjectFinder(outputs);
  const wanted = new Map<BuiltObject, FieldKey[]>();
  function want(ref: RefWithOccurrence, keysOf: (built: BuiltObject) => FieldKey[] | FieldKey | undefined): void {
    const built = builtAt(ref);
    if (built) wanted.set(built, [wanted.get(built) ?? [], keysOf(built) ?? []].flat());
  }
  for (const result of previewsInPlan(plan)) {
    if (needsLine(result, inPlace, context)) want(result.ref, ({ object }) => keysOfResult(result, object, selections));
  }
  for (const diagnostic of plan.diagnostics) {
    for (const ref of diagnostic.objects) want(ref, ({ object }) => keyOfDiagnostic(diagnostic, ref, object));
  }

  const toTrace = outputs.filter(({ objects }) => objects.some((built) => wanted.has(built)));
  const traces = await traceOrGiveUp(toTrace, (built) => wanted.get(built) ?? [], tracer);
  function tracedAt(ref: RefWithOccurrence) {
    const built = builtAt(ref);
    const trace = built && traces.get(built.build)?.objects[built.index];
    return trace && { trace, object: built.object };
  }
  const items = plan.items.map((item) => {
    const found = tracedAt(item.preview.ref);
    return found ? { ...item, preview: resultWithLines(item.preview, found.object, found.trace, selections) } : item;
  });
  const diagnostics = plan.diagnostics.map((diagnostic) => ({
    ...diagnostic,
    objects: diagnostic.objects.map((ref) => {
      const found = tracedAt(ref);
      return { ...ref, ...(found && locationOf(found.trace, keyOfDiagnostic(diagnostic, ref, found.object))) };
    }),
  }));
  const warnings = [...traces].flatMap(([build, trace]) => warningsOf(build, trace, wanted));
  return { ...plan, items, diagnostics: [...diagnostics, ...warnings] };
}

/** A trace costs one more build, so it is made only for a line that the run prints. */
function needsLine(
  { result, ruleResults }: ObjectResult,
  inPlace: boolean,
  { output, runOptions }: RunContext,
): boolean {
  if (result === 'failed') return true;
  const printsRecords = output.output === 'jsonl' || output.output === 'csv';
  if (result === 'unchanged' && !ruleResults.some(({ isFinding }) => isFinding)) return printsRecords && !inPlace;
  if (inPlace || runOptions.interactive) return true;
  const printsDocuments = runOptions.mode === 'write' && !output.output;
  return !(
    printsDocuments ||
    printsObjects(output) ||
    output.counts ||
    ['name', 'sheet'].includes(output.output ?? '')
  );
}

function builtObjectFinder(outputs: BuildOutput[]): (ref: RefWithOccurrence) => BuiltObject | undefined {
  const idOf = (ref: RefWithOccurrence) =>
    JSON.stringify([ref.build, typeName(ref), ref.namespace, ref.name, ref[OCCURRENCE_IN_FILE]]);
  const byId = new Map<string, BuiltObject>();
  for (const { build, objects } of outputs) {
    const occurrences = new Map<string, number>();
    for (const built of objects) {
      byId.set(idOf(numberRepeat({ ...manifestRef(built.object), build: build.name }, occurrences)), built);
    }
  }
  return (ref) => byId.get(idOf(ref));
}

async function traceOrGiveUp(
  outputs: BuildOutput[],
  keys: WantedKeys,
  tracer: Tracer,
): Promise<Map<Build, BuildTrace>> {
  const { context } = tracer.copy;
  const traces = new Map<Build, BuildTrace>();
  for (const [repositoryRoot, group] of groupBy(outputs, ({ build }) => folderWithSourcesOf(build, context))) {
    const isOwn = repositoryRoot === context.repositoryRoot;
    const used = isOwn ? tracer : new Tracer(new PrivateCopy({ ...context, repositoryRoot }));
    try {
      for (const [build, trace] of await used.trace(group, keys)) traces.set(build, trace);
    } catch (error) {
      if (!(error instanceof RunError)) throw error;
      for (const { build } of group) traces.set(build, { objects: [], unmarkedCount: 0, failure: error.message });
    } finally {
      if (!isOwn) used.copy.remove();
    }
  }
  return traces;
}

/** A source outside the repository is never edited, but it has a line. It is traced in a copy of its own. */
function folderWithSourcesOf(build: Build, { repositoryRoot }: BuildContext): string {
  if (build.is === 'command') return repositoryRoot;
  const read = [...kustomizationsReadBy(build.kustomization)];
  const candidates = [repositoryRoot, ...folderAndParents(build.kustomization.folder)];
  const found = candidates.find((top) => read.every(({ folder }) => isInFolder(top, folder)));
  return found && found !== path.dirname(found) ? found : repositoryRoot;
}

/** An object of a packaged subchart has no line either, but that is no failure. */
function warningsOf(build: Build, trace: BuildTrace, wanted: Map<BuiltObject, FieldKey[]>): Diagnostic[] {
  const warnings = (cause: string) => [warning('build-not-traced', { build: build.name, cause })];
  if (trace.failure) return warnings(trace.failure);
  const lacksLine = ([built, keys]: [BuiltObject, FieldKey[]]) =>
    built.build === build &&
    (keys.length > 0 ? keys : [undefined]).some((key) => !trace.objects[built.index]?.lineOf(key));
  if (![...wanted].some(lacksLine)) return [];
  if (trace.unmarkedCount > 0) return warnings('it fails with marker keys in its sources');
  return trace.objects.some((object) => object.lineOf())
    ? []
    : warnings('none of its objects comes from a YAML file in the repository');
}
