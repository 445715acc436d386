import { readRelatedFile } from '../../manifests/read/related-files.ts';
import type { KustomizeBuild } from '../build.ts';
import { filesIncludedBy } from '../kustomizations.ts';

/** Returns the name, with a number after it if it is taken. */
export type TakeName = (name: string) => string;

/**
 * Kustomize fails if two transformers of a kustomization have the same name. They may be inline, in a file or in
 * another kustomization, so every name in a file that has a PatchTransformer counts as taken.
 */
export async function transformerNamesFor(build: KustomizeBuild): Promise<TakeName> {
  const files = await Promise.all((await filesIncludedBy(build)).map(readRelatedFile));
  const texts = files.map(({ text }) => text).filter((text) => text.includes('PatchTransformer'));
  const taken = new Set(texts.flatMap((text) => text.split(/\\n|[\s"'\\,{}]/)));
  return (name) => {
    let free = name;
    for (let number = 2; taken.has(free); number++) free = `${name}-${number}`;
    taken.add(free);
    return free;
  };
}
