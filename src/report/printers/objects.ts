import { isInteger, parse, stringify } from 'lossless-json';
import { formatYaml } from '../../formats/yaml.ts';
import { withChanges } from '../../model/change.ts';
import type { Outcome } from '../../model/decision.ts';
import type { KubeObject } from '../../model/object.ts';
import { escapeControls, escapeUnprintable } from '../../text/printable.ts';

/** Like `JSON.parse`, but keeps every digit of an int64. */
export function parseExactly(text: string): unknown {
  // Only sixteen digits can pass 2^53, and the built-in parser is much faster.
  if (!/[:,[]\s*-?\d{16}/.test(text)) return JSON.parse(text);
  return parse(text, null, (digits) =>
    isInteger(digits) && !Number.isSafeInteger(Number(digits)) ? BigInt(digits) : Number(digits),
  );
}

/** The objects as the run leaves them, or would. */
export function finalObjects(outcomes: Outcome[]): KubeObject[] {
  const objects = outcomes.flatMap(({ result, ref, object, changes }) => {
    if (!object || result === 'skipped' || result === 'failed') return [];
    // The nested maps of an object share it, already edited.
    return ref.path ? object : withChanges(object, changes);
  });
  return [...new Set(objects)];
}

type ListFormat = { output?: string; template?: { print: (list: object) => string } };

export function formatList(objects: KubeObject[], { output, template }: ListFormat, toScreen: boolean): string {
  const items = objects.map(({ apiVersion, kind, metadata: { managedFields: _, ...metadata }, ...rest }) => ({
    apiVersion,
    kind,
    metadata,
    ...rest,
  }));
  const list = { apiVersion: 'v1', kind: 'List', items };
  if (template) {
    const text = template.print(list);
    return toScreen ? escapeControls(text) : text;
  }
  return output === 'yaml' ? formatYaml(list) : `${escapeUnprintable(stringify(list, undefined, 4) ?? '')}\n`;
}
