import { Tally } from '../advice/tally.ts';
import { type Options, printsObjects } from '../cli/options.ts';
import { editDocument } from '../manifests/edit-document.ts';
import { guessResource } from '../manifests/kinds.ts';
import type { Manifest } from '../manifests/manifest.ts';
import { applySplices, type Splice } from '../manifests/text.ts';
import { type Outcome, withChanges } from '../model/change.ts';
import { readField } from '../model/field.ts';
import { type KubeObject, typeName } from '../model/object.ts';
import type { Target } from '../model/resource.ts';
import { holds } from '../select/match.ts';
import { resolveType } from '../select/types.ts';
import { counted } from '../wording.ts';
import type { Context, Survey } from './job.ts';
import { Matcher } from './matcher.ts';
import { manifestRef, type ParsedFile, readManifests } from './read-manifests.ts';

/** A file, and what it would be after the edit. */
export interface EditedFile {
  path: string;
  text: string;
  edited: string;
  matches: Outcome[];
  /** Every object as edited, matched or not, where the output prints them. */
  objects: KubeObject[];
}

/** Finds the matches in manifests and edits their text, in memory. */
export async function searchManifests(
  { options, terminal }: Context,
  sources: NonNullable<Options['manifests']>,
): Promise<Survey & { files: EditedFile[] }> {
  const matcher = new Matcher(options, false);
  const tally = new Tally();
  const unfound = new Set(options.targets);
  const files: EditedFile[] = [];
  const counts = { objects: 0, otherFiles: 0, otherDocuments: 0 };

  function consider({ object, unquotedKey }: Manifest, file: string): Outcome | undefined {
    const ref = manifestRef(object, file);
    const targets = options.targets.filter((target) => isTarget(target, object));
    const inNamespace =
      options.allNamespaces || !options.namespace || !ref.namespace || ref.namespace === options.namespace;
    if (!inNamespace || (options.targets.length > 0 && targets.length === 0)) return undefined;
    for (const target of targets) unfound.delete(target);

    const hasLabels = options.selection.labelConditions.every((condition) =>
      holds(condition, readField(object, 'labels')),
    );
    const verdict = hasLabels ? matcher.consider(object) : undefined;
    if (verdict && unquotedKey) {
      tally.add(
        ref,
        { message: 'an annotation or label is not a string, which kubectl will reject', hints: ['Quote its value.'] },
        `, key ${unquotedKey}`,
      );
    }
    return verdict && { ...verdict, ref, object: printsObjects(options) ? object : undefined };
  }

  function edit({ path, text, documents }: ParsedFile): EditedFile {
    const file: EditedFile = { path, text, edited: text, matches: [], objects: [] };
    const splices: Splice[] = [];
    for (const { source, manifests } of documents) {
      const outcomes = new Map(manifests.map((manifest) => [manifest, consider(manifest, path)]));
      const edits = new Map(
        [...outcomes].flatMap(([manifest, outcome]) =>
          outcome?.result === 'planned' ? [[manifest, outcome.changes] as const] : [],
        ),
      );
      const result = editDocument(source, manifests, edits);
      splices.push({ start: source.offset, end: source.offset + source.text.length, text: result.text });
      for (const [manifest, outcome] of outcomes) {
        const reason = result.failures.get(manifest);
        if (outcome) file.matches.push(reason ? { ...outcome, result: 'failed', reason } : outcome);
        if (printsObjects(options))
          file.objects.push(withChanges(manifest.object, (!reason && edits.get(manifest)) || []));
      }
    }
    return { ...file, edited: file.matches.length > 0 ? applySplices(text, splices) : text };
  }

  // Standard input may be the keyboard, or a program that is still writing to the same terminal.
  if (!sources.paths.includes('-')) terminal.startProgress(() => `Read ${counted(counts.objects, 'object')}`);
  for await (const file of readManifests(sources, terminal)) {
    const objects = file.documents.reduce((sum, { manifests }) => sum + manifests.length, 0);
    counts.objects += objects;
    if (objects === 0) counts.otherFiles++;
    else
      counts.otherDocuments += file.documents.filter(
        ({ source, manifests }) => source.value !== null && manifests.length === 0,
      ).length;
    if (objects > 0 || file.direct) files.push(edit(file));
  }

  const matches = files.flatMap((file) => file.matches);
  for (const warning of [...matcher.warnings(matches, terminal.verbose), ...tally.notices()]) terminal.warn(warning);
  for (const { type, name } of unfound)
    if (name === undefined) terminal.warn({ message: `no manifest has the type "${type}"` });
  const others = [
    counts.otherFiles > 0 && counted(counts.otherFiles, 'file'),
    counts.otherDocuments > 0 && counted(counts.otherDocuments, 'document'),
  ].filter(Boolean);
  const leftAlone = others.length > 0 ? `; ${others.join(' and ')} with no Kubernetes object left alone` : '';
  const places = sources.paths.map((path) => (path === '-' ? 'standard input' : path)).join(', ');
  return {
    files,
    matches,
    problems: [...unfound].flatMap(({ type, name }) =>
      name === undefined ? [] : { message: `${type} "${name}" is in none of the manifests` },
    ),
    searched: `${counted(counts.objects, 'object')} (in ${places}${leftAlone})`,
    layout: {
      namespaces: new Set(matches.map(({ ref }) => ref.namespace).filter(Boolean)).size > 1,
      kinds: options.targets.length === 0 || new Set(matches.map(({ ref }) => typeName(ref))).size > 1,
      asked: options.selection.asked,
    },
  };
}

function isTarget({ type, name }: Target, object: KubeObject): boolean {
  return (name === undefined || name === object.metadata.name) && resolveType(type, [guessResource(object)]).length > 0;
}
