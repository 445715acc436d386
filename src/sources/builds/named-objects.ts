import type { BuildContext } from '../../builds/build.ts';
import { type BuildFlags, findNamedBuilds, runNamedBuilds } from '../../builds/named-builds.ts';
import { manifestRef } from '../../manifests/read/manifest.ts';
import { cacheFolderWarnings, checkNamesLiveObject, type NamedObjects } from '../manifests/named-objects.ts';

/** For `-k` and `--build` without `--local` or `--in-place`: builds only to learn which live objects are meant. */
export async function objectsNamedByBuilds(flags: BuildFlags, context: BuildContext): Promise<NamedObjects> {
  const { builds, skippedCaches } = await findNamedBuilds(flags);
  const outputs = await runNamedBuilds(builds, context);
  const refs = outputs.flatMap(({ build, objects }) => {
    // A plan file stores the warnings about these objects, and it must hold no part of a command.
    const name = build.is === 'kustomization' ? build.name : undefined;
    return objects.map(({ object }) => checkNamesLiveObject(object, { ...manifestRef(object), build: name }));
  });
  return { refs, diagnostics: cacheFolderWarnings(skippedCaches) };
}
