import type { outputFormats } from '../flags.ts';
import { parseJsonExactly } from '../formats/exact-json.ts';
import { mapAsObject } from '../model/annotation-maps/object-maps.ts';
import type { Field } from '../model/field.ts';
import type { KubeObject } from '../model/object.ts';
import type { DisplayValuesPicker } from '../model/object-result.ts';
import { readShownValues, type ShownItem, shownItemsNeedWholeObjects } from '../select/shown-items.ts';
import type { VaryingNameParts } from '../sources/source.ts';
import type { WarningsAsErrors } from './diagnostic-log.ts';

/** A query has no edit, a preview is a dry run of an edit, and a write stores the edit. */
export type RunMode = 'query' | 'preview' | 'write';

/** The template of `-o jsonpath`. */
export interface JsonPathOutputTemplate {
  /** If true, the run can list only the metadata of objects. */
  readsOnlyMetadata: boolean;
  /** Copies an object without the fields that the template cannot read. */
  trim: (object: KubeObject) => KubeObject;
  /** Turns the List of `-o json` into text. */
  print: (list: object) => string;
}

/** The flags that say what a run prints. */
export interface OutputOptions {
  output?: (typeof outputFormats)[number];
  template?: JsonPathOutputTemplate;
  /** The keys and paths of `--show` or `--count-by`. */
  shown: ShownItem[];
  /** True for `--count-by`. */
  counts: boolean;
  headers: boolean;
  /** Whether `--contexts` was given. */
  contexts: boolean;
  /** Whether `--pod-template` was given. `-o sheet` records that. */
  podTemplate?: boolean;
  warningsAsErrors?: WarningsAsErrors;
  /** The flags to repeat in a printed command that finishes or undoes this run. */
  followUpFlags: string[];
  /** The selection flags to repeat in a printed command that finishes this run. */
  narrowingFlags: string[];
  /** The types, names and namespace of the command line, for a printed command that applies the same plan again. */
  objectArguments: string[];
}

/** What a printer has to know about the results of a run before it prints the first one. */
export interface ResultLayout {
  mode: RunMode;
  variesBy: VaryingNameParts;
  matchCount: number;
  /** The annotation keys and prefixes that the conditions name. */
  selectedKeys: string[];
  /** True for `--inspect`, which shows a past run in the form of a preview. */
  isPast?: boolean;
}

export function printsObjects({ output }: OutputOptions): boolean {
  return output === 'json' || output === 'yaml' || output === 'jsonpath';
}

/** `field` is the annotation map from which `--show` reads its keys. */
export function displayPickerFor(options: OutputOptions, field: Field = 'annotations'): DisplayValuesPicker {
  const { shown, template } = options;
  const keepsObject = printsObjects(options);
  const shownInMap = (object: KubeObject, map: Field) =>
    [map, readShownValues(shown, 'annotations', mapAsObject(object, map))] as const;
  return (object, { changes, ruleResults }) => ({
    shown: shown.length > 0 ? readShownValues(shown, field, object) : undefined,
    shownByMap:
      shown.length > 0 && ruleResults.some(({ map }) => map)
        ? new Map(ruleResults.flatMap(({ map }) => (map ? [shownInMap(object, map)] : [])))
        : undefined,
    // An object that will be edited stays complete, because its changes are applied to it before it is printed.
    object: !keepsObject ? undefined : template && changes.length === 0 ? template.trim(object) : object,
  });
}

/** How to request live objects so that they have all that the output prints. `readsValues` is true if an edit has a template, sets a field, or may send a list back. */
export function responseFormatFor(options: OutputOptions, readsValues: boolean) {
  const needsWholeObjects =
    (printsObjects(options) && !options.template?.readsOnlyMetadata) || shownItemsNeedWholeObjects(options.shown);
  return {
    needsWholeObjects,
    needsTableColumns: options.output === 'wide',
    parse: needsWholeObjects || readsValues ? parseJsonExactly : undefined,
  };
}
