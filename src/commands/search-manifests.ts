import { Tally } from '../advice/tally.ts';
import { type ManifestOptions, printsObjects } from '../cli/options.ts';
import { type EditedFile, editFile } from '../manifests/edit-file.ts';
import { guessResource } from '../manifests/kinds.ts';
import type { Manifest } from '../manifests/manifest.ts';
import type { Outcome } from '../model/change.ts';
import { readField } from '../model/field.ts';
import { type KubeObject, typeName } from '../model/object.ts';
import type { Target } from '../model/resource.ts';
import { holds } from '../select/match.ts';
import { resolveType } from '../select/types.ts';
import { counted } from '../wording.ts';
import type { Context, Survey } from './job.ts';
import { Matcher } from './matcher.ts';
import { manifestRef, readManifests } from './read-manifests.ts';

const notAString = {
  message: 'an annotation or label is not a string, which kubectl will reject',
  hints: ['Quote its value.'],
};

/** Finds the matches in manifests and edits their text, in memory. */
export async function searchManifests(
  { options, terminal }: Context,
  sources: ManifestOptions,
): Promise<Survey & { files: EditedFile[] }> {
  const { selection, targets } = options;
  const namespace = options.allNamespaces ? undefined : options.namespace;
  const keepObjects = printsObjects(options);
  const matcher = new Matcher(options, false);
  const tally = new Tally();
  const unfound = new Set(targets);

  function consider({ object, unquotedKey }: Manifest, file: string): Outcome | undefined {
    const ref = manifestRef(object, file);
    const fitting = targets.filter((target) => isTarget(target, object));
    const isElsewhere = namespace && ref.namespace && ref.namespace !== namespace;
    if (isElsewhere || (targets.length > 0 && fitting.length === 0)) return undefined;
    for (const target of fitting) unfound.delete(target);

    const labels = readField(object, 'labels');
    if (!selection.labelConditions.every((condition) => holds(condition, labels))) return undefined;
    const verdict = matcher.consider(object);
    if (verdict && unquotedKey) tally.add(ref, notAString, `, key ${unquotedKey}`);
    return verdict && { ...verdict, ref, object: keepObjects ? object : undefined };
  }

  const files: EditedFile[] = [];
  const seen = { objects: 0, otherFiles: 0, otherDocuments: 0 };
  // Standard input may be the keyboard, or a program that is still writing to the same terminal.
  if (!sources.paths.includes('-')) terminal.startProgress(() => `Read ${counted(seen.objects, 'object')}`);
  for await (const file of readManifests(sources, terminal)) {
    const objects = file.documents.reduce((sum, { manifests }) => sum + manifests.length, 0);
    const others = file.documents.filter(({ source, manifests }) => source.value !== null && manifests.length === 0);
    seen.objects += objects;
    if (objects === 0) seen.otherFiles++;
    else seen.otherDocuments += others.length;
    if (objects > 0 || file.direct)
      files.push(editFile(file, (manifest) => consider(manifest, file.path), keepObjects));
  }

  const matches = files.flatMap((file) => file.matches);
  const warnings = [...matcher.warnings(matches, terminal.verbose), ...tally.notices()];
  const problems = [];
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
  return { files, matches, problems, layout, searched: describeSearch(sources.paths, seen) };
}

function isTarget({ type, name }: Target, object: KubeObject): boolean {
  return (name === undefined || name === object.metadata.name) && resolveType(type, [guessResource(object)]).length > 0;
}

function describeSearch(
  paths: string[],
  seen: { objects: number; otherFiles: number; otherDocuments: number },
): string {
  const places = paths.map((path) => (path === '-' ? 'standard input' : path)).join(', ');
  const others = [
    ...(seen.otherFiles > 0 ? [counted(seen.otherFiles, 'file')] : []),
    ...(seen.otherDocuments > 0 ? [counted(seen.otherDocuments, 'document')] : []),
  ];
  const leftAlone = others.length > 0 ? `; ${others.join(' and ')} with no Kubernetes object left alone` : '';
  return `${counted(seen.objects, 'object')} (in ${places}${leftAlone})`;
}
