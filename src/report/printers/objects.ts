import { stringify } from 'lossless-json';
import { formatYaml } from '../../formats/yaml.ts';
import { objectAfterChanges } from '../../model/change.ts';
import { isEvaluatedInFile, type KubeObject } from '../../model/object.ts';
import type { ObjectResult } from '../../model/object-result.ts';
import { escapeJsonForTerminal, escapeLinesForTerminal } from '../../text/printable.ts';
import type { OutputOptions } from '../output-options.ts';

/** The objects with their changes made, without those that failed or were skipped. */
export function objectsAsEdited(results: ObjectResult[]): KubeObject[] {
  const objects = results.flatMap(({ result, ref, changes, display: { object } }) => {
    if (!object || result === 'skipped' || result === 'failed') return [];
    // An object in a file has its changes already. So has one with nested maps, and all its maps share it.
    return isEvaluatedInFile(ref) || ref.path ? object : objectAfterChanges(object, changes);
  });
  return [...new Set(objects)];
}

/** `-o json`, `-o yaml` and `-o jsonpath`: a List without `managedFields`, as kubectl prints it. */
export function formatList(
  objects: KubeObject[],
  { output, template }: Pick<OutputOptions, 'output' | 'template'>,
  isTerminal: boolean,
): string {
  const items = objects.map(({ apiVersion, kind, metadata: { managedFields: _, ...metadata }, ...rest }) => ({
    apiVersion,
    kind,
    metadata,
    ...rest,
  }));
  const list = { apiVersion: 'v1', kind: 'List', items };
  if (template) {
    const text = template.print(list);
    return isTerminal ? escapeLinesForTerminal(text) : text;
  }
  return output === 'yaml' ? formatYaml(list) : `${escapeJsonForTerminal(stringify(list, undefined, 4) ?? '')}\n`;
}
