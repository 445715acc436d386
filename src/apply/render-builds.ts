import type { BuildOutput, BuiltObject } from '../builds/build.ts';
import { mapEditsForObject } from '../manifests/edit/changes-as-edit.ts';
import { editFile } from '../manifests/edit/edit-file.ts';
import type { FileEdit } from '../manifests/edit/file-edit.ts';
import { parseDocuments } from '../manifests/read/documents.ts';
import { manifestsIn } from '../manifests/read/manifest.ts';
import { objectAfterChanges } from '../model/change.ts';
import type { Reason } from '../model/diagnostics/diagnostic.ts';
import { isNestedField } from '../model/field.ts';
import type { KubeObject } from '../model/object.ts';
import { type Plan, type PlanItem, pendingItems, previewsInPlan } from '../plan/plan.ts';
import type { Writer } from './writer.ts';

/** With `--local`, the printed objects are the write, so this only gives the results. */
export const printingWriter: Writer<unknown> = {
  destination: () => 'the output',
  dryRun: previewsInPlan,
  write: ({ items }) =>
    items.map(({ is, preview }) => (is === 'pending' ? { ...preview, result: 'changed' } : preview)),
  finish: async () => ({ is: 'nothing' }),
};

interface RenderedBuilds {
  /** An object has failed if its edit cannot be made in the text. */
  plan: Plan<BuiltObject>;
  texts: string[];
  objects: KubeObject[];
}

/** For `--local`: all that the builds printed, with the planned changes. The text is edited only with `needsText`. */
export function renderBuilds(outputs: BuildOutput[], plan: Plan<BuiltObject>, needsText: boolean): RenderedBuilds {
  const changesByObject = new Map(pendingItems(plan.items).map((item) => [item.writeTarget, item.edit.changes]));
  const failures = new Map<BuiltObject, Reason | undefined>();

  function editText({ build, text, objects }: BuildOutput): string {
    if (!objects.some((built) => changesByObject.has(built))) return text;
    const documents = parseDocuments(text, build.name).map((source) => ({ source }));
    const manifests = documents.flatMap(({ source }) => manifestsIn(source).map((manifest) => ({ source, manifest })));
    const edits = new Map<BuiltObject, FileEdit>();
    for (const [index, { source, manifest }] of manifests.entries()) {
      const built = objects[index] as BuiltObject;
      // As on a cluster, a nested map stays when it loses its last key.
      const changes = changesByObject
        .get(built)
        ?.map((change) => (isNestedField(change.field) ? { ...change, keepsMap: true as const } : change));
      if (changes) edits.set(built, { source, maps: mapEditsForObject(manifest, changes) });
    }
    const edited = editFile({ text, documents }, [...edits.values()]);
    for (const [built, edit] of edits) failures.set(built, edited.failures.get(edit));
    return edited.text;
  }

  const texts = needsText ? outputs.map(editText) : [];
  const objects = outputs
    .flatMap((output) => output.objects)
    .map((built) => {
      const changes = changesByObject.get(built);
      return changes ? objectAfterChanges(built.object, changes) : built.object;
    });
  const items = plan.items.map((item): PlanItem<BuiltObject> => {
    const failure = item.is === 'pending' && failures.get(item.writeTarget);
    return failure ? { is: 'final', preview: { ...item.preview, result: 'failed', reason: failure } } : item;
  });
  return { plan: { ...plan, items }, texts, objects };
}
