import { existsSync } from 'node:fs';
import path from 'node:path';
import { YamlLocator } from '../../manifests/edit/yaml-locator.ts';
import { stringsListedUnder } from '../../manifests/kustomize/kustomization-graph.ts';
import type { KustomizeBuild } from '../build.ts';
import { kustomizationsReadBy } from '../kustomizations.ts';
import type { SourceLine } from './layer.ts';

/**
 * The line that stands for the objects of remote bases: the entry that lists the base. With several such entries, the
 * trace cannot tell which one gave an object, so it is the top of the build's own kustomization.
 */
export function lineOfRemoteBase({ kustomization }: KustomizeBuild): SourceLine | undefined {
  const lines = [...kustomizationsReadBy(kustomization)].flatMap(({ file, folder, value }) => {
    const source = file.documents.find((document) => document.value === value);
    return ['resources', 'bases', 'components'].flatMap((key) =>
      stringsListedUnder(value, key).flatMap((entry, index) =>
        !source || existsSync(path.resolve(folder, entry))
          ? []
          : { file: file.path, line: new YamlLocator(file.text).lineOf(source, [[key, index]]) },
      ),
    );
  });
  return lines.length > 1 ? { file: kustomization.file.path, line: 1 } : lines[0];
}
