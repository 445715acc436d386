import { getFieldByPath } from '../../model/object.ts';
import { parseEmbeddedDocuments } from '../nested/embedded.ts';
import { type RelatedFile, readRelatedFile } from '../read/related-files.ts';
import { type Kustomization, PLUGIN_FIELDS, realFileIn } from './kustomization-graph.ts';

/** `path` and `paths` are the fields of kustomize's built-in patch transformers. */
const PATCH_FIELDS = ['patches', 'patchesStrategicMerge', 'path', 'paths'];
/** The `files` and `envs` of a ConfigMap or Secret generator are not here, because they hold the user's data. */
const OTHER_FIELDS = ['patchesJson6902', 'replacements', 'configurations', 'crds', 'openapi'];
const HELM_VALUES_FIELDS = ['valuesFile', 'additionalValuesFiles'];

/** The real paths of the files that kustomizations list. */
interface KustomizeFiles {
  /** The files that kustomize reads as YAML or JSON, whatever their names are. */
  yaml: Set<string>;
  patches: Set<string>;
}

export async function filesListedBy(kustomizations: Kustomization[]): Promise<KustomizeFiles> {
  const found: KustomizeFiles = { yaml: new Set(), patches: new Set() };
  for (const { file, folder, resourceFiles } of kustomizations) {
    const values = valuesOfConfiguration(file, folder, found);
    const plugins = entriesUnder(values, PLUGIN_FIELDS);
    for (const plugin of existingFiles(folder, plugins)) {
      values.push(...valuesOfConfiguration(await readRelatedFile(plugin), folder, found));
    }
    const inlinePlugins = plugins.flatMap((entry) => (typeof entry === 'string' ? parseEmbeddedDocuments(entry) : []));
    values.push(...inlinePlugins.map(({ value }) => value));

    const charts = [...values, ...entriesUnder(values, ['helmCharts'])];
    const others = [...plugins, ...entriesUnder(values, OTHER_FIELDS), ...entriesUnder(charts, HELM_VALUES_FIELDS)];
    const patches = existingFiles(folder, entriesUnder(values, PATCH_FIELDS));
    for (const patch of patches) found.patches.add(patch);
    for (const listed of [...resourceFiles, ...patches, ...existingFiles(folder, others)]) found.yaml.add(listed);
  }
  return found;
}

/** If the file does not parse, every file that it mentions is treated as a patch. */
function valuesOfConfiguration({ text, documents }: RelatedFile, folder: string, found: KustomizeFiles): unknown[] {
  const words = documents.length === 0 ? text.split(/[\s"',[\]{}]+/) : [];
  for (const mentioned of existingFiles(folder, words)) found.patches.add(mentioned);
  return documents.map(({ value }) => value);
}

function entriesUnder(values: unknown[], fields: string[]): unknown[] {
  return fields.flatMap((field) => values.flatMap((value) => getFieldByPath(value, [field]) ?? []));
}

function existingFiles(folder: string, entries: unknown[]): string[] {
  return entries.flatMap((entry) => realFileIn(folder, entry) ?? []);
}
