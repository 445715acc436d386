import { Tally } from '../advice/tally.ts';
import { type ManifestOptions, printsObjects } from '../cli/options.ts';
import { type EditedFile, editFile } from '../manifests/edit-file.ts';
import { guessResource } from '../manifests/kinds.ts';
import type { Manifest } from '../manifests/manifest.ts';
import { patchJudge } from '../manifests/patches.ts';
import { ManifestReader } from '../manifests/reader.ts';
import { hasEncryptedMetadata } from '../manifests/sops.ts';
import { unquotedWarnings, withQuoting } from '../manifests/unquoted.ts';
import type { Outcome } from '../model/change.ts';
import { readField } from '../model/field.ts';
import { type KubeObject, typeName } from '../model/object.ts';
import type { Target } from '../model/resource.ts';
import { holds } from '../select/match.ts';
import { pauseForSignals } from '../select/regex-guard.ts';
import { resolveTarget } from '../select/types.ts';
import { counted, sampled } from '../wording.ts';
import type { Context, Survey } from './job.ts';
import { Matcher } from './matcher.ts';
import { manifestRef } from './read-manifests.ts';

const encrypted = {
  message: 'SOPS has encrypted its annotations, labels or kind, so their values cannot be matched',
  hints: ['To search it, pipe sops decrypt to -f - --local.'],
};

/** Finds the matches in manifests and edits their text, in memory. */
export async function searchManifests(
  { options, terminal }: Context,
  sources: ManifestOptions,
): Promise<Survey & { files: EditedFile[]; unreadable: number }> {
  const { selection, targets, edits } = options;
  const namespace = options.allNamespaces ? undefined : options.namespace;
  const keep = { text: sources.inPlace || !options.output, objects: printsObjects(options) };
  const reader = new ManifestReader(sources);
  const matcher = new Matcher(options, false);
  const judgePatch = patchJudge(options, (object) => matcher.consider(object));
  const tally = new Tally();
  const unfound = new Set(targets);

  function consider(manifest: Manifest, file: string): Outcome | undefined {
    const { object, isPatch } = manifest;
    const ref = manifestRef(object, file);
    if (hasEncryptedMetadata(object)) tally.add(ref, encrypted);
    const fitting = targets.filter((target) => isTarget(target, object));
    const isElsewhere = namespace && ref.namespace && ref.namespace !== namespace;
    if (isElsewhere || (targets.length > 0 && fitting.length === 0)) return undefined;
    for (const target of fitting) unfound.delete(target);

    const labels = readField(object, 'labels');
    if (!isPatch && !selection.labelConditions.every((condition) => holds(condition, labels))) return undefined;
    const judged = isPatch ? judgePatch(object) : { verdict: matcher.consider(object) };
    if (judged.warning) tally.add(ref, judged.warning);
    if (!judged.verdict) return undefined;

    const verdict = withQuoting(judged.verdict, manifest, edits, selection.field);
    const changes = verdict.result === 'planned' ? verdict.changes : [];
    for (const { cause, key } of unquotedWarnings(manifest, changes)) tally.add(ref, cause, `, key ${key}`);
    return { ...verdict, ref, object: keep.objects ? object : undefined };
  }

  const files: EditedFile[] = [];
  const seen = { objects: 0, otherFiles: 0, otherDocuments: 0 };
  // Standard input may be the keyboard, or a program that is still writing to the same terminal.
  if (!sources.paths.includes('-')) terminal.startProgress(() => `Read ${counted(seen.objects, 'object')}`);
  for await (const file of reader.read()) {
    await pauseForSignals();
    const objects = file.documents.reduce((sum, { manifests }) => sum + manifests.length, 0);
    const others = file.documents.filter(({ source, manifests }) => source.value !== null && manifests.length === 0);
    seen.objects += objects;
    if (objects === 0) seen.otherFiles++;
    else seen.otherDocuments += others.length;
    if (objects > 0 || file.direct) files.push(editFile(file, (manifest) => consider(manifest, file.path), keep));
  }

  const matches = files.flatMap((file) => file.matches);
  const warnings = [
    ...reader.warnings(terminal.verbose),
    ...matcher.warnings(matches, terminal.verbose),
    ...tally.notices(),
  ];
  const problems = [...reader.problems];
  for (const { type, name } of unfound) {
    if (name === undefined) warnings.push({ message: `no manifest has the type "${type}"` });
    else problems.push({ message: `${type} "${name}" is in none of the manifests` });
  }
  for (const warning of warnings) terminal.warn(warning);

  const layout = {
    namespaces: new Set(matches.map(({ ref }) => ref.namespace).filter(Boolean)).size > 1,
    kinds: targets.length === 0 || new Set(matches.map(({ ref }) => typeName(ref))).size > 1,
    asked: selection.asked,
  };
  const searched = describeSearch(sources.paths, reader.caches, seen);
  return { files, unreadable: reader.problems.length, matches, problems, layout, searched };
}

function isTarget({ type, name }: Target, object: KubeObject): boolean {
  return (
    (name === undefined || name === object.metadata.name) &&
    resolveTarget({ type, name }, [guessResource(object)]).length > 0
  );
}

function describeSearch(
  paths: string[],
  caches: string[],
  seen: { objects: number; otherFiles: number; otherDocuments: number },
): string {
  const places = paths.map((path) => (path === '-' ? 'standard input' : path)).join(', ');
  const others = [
    ...(seen.otherFiles > 0 ? [counted(seen.otherFiles, 'file')] : []),
    ...(seen.otherDocuments > 0 ? [counted(seen.otherDocuments, 'document')] : []),
  ];
  const leftAlone = others.length > 0 ? `; ${others.join(' and ')} with no Kubernetes object left alone` : '';
  const passed = caches.length > 0 ? `; caches not read: ${sampled(caches, 3)}` : '';
  return `${counted(seen.objects, 'object')} (in ${places}${leftAlone}${passed})`;
}
