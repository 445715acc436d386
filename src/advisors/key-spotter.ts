import type { Edit } from '../edit/edit.ts';
import type { RuleResult } from '../model/decision.ts';
import { type Field, isAnnotations, isLabels, readField } from '../model/field.ts';
import { isPrefixPattern, patternMatchesKey } from '../model/keys.ts';
import type { KubeObject } from '../model/object.ts';
import type { CompiledRule } from '../rules/compiled.ts';
import type { ShownItem } from '../select/shown.ts';
import { closestSpelling, quoteForShell } from '../text/wording.ts';
import type { Notice } from '../util/errors.ts';

const MAX_KEYS = 5000;

/** Notices a key that is selected on, edited or shown but is on no object, and suggests the one that was probably meant. */
export class KeySpotter {
  readonly #fields: Set<Field>;
  readonly #unseen: Set<string>;
  readonly #prefixes: string[];
  readonly #annotations = new Set<string>();
  readonly #labels = new Set<string>();
  /** For each key and prefix, what to do if it turns out to be a label. */
  readonly #ifLabel: Map<string, string>;
  readonly #sources: string[];
  readonly #writes: Edit[];

  constructor(rules: CompiledRule[], shown: ShownItem[]) {
    const edits = rules.flatMap((rule) => rule.edits);
    this.#fields = new Set(rules.map(({ selection }) => selection.field));
    this.#sources = edits.flatMap(sourceOf);
    this.#writes = edits.filter(({ action }) => action !== 'remove' && action !== 'rewrite');
    const columns = shown.flatMap(({ typed, path }) => (path || this.#isWritten(typed, isAnnotations) ? [] : typed));
    const asked = rules.flatMap(({ selection }) => selection.asked);
    this.#ifLabel = new Map([
      ...columns.map(
        (key) => [key, `use the path ${quoteForShell(`.metadata.labels.${key.replaceAll('.', '\\.')}`)}`] as const,
      ),
      ...this.#sources.map((key) => [key, 'edit it with --set-label or --remove-label'] as const),
      ...asked.map((key) => [key, 'select on it with -l'] as const),
    ]);
    this.#unseen = new Set(this.#ifLabel.keys());
    this.#prefixes = [...this.#unseen].filter(isPrefixPattern);
  }

  /** A rule may ask about a key that an earlier one writes. */
  see(object: KubeObject, steps?: RuleResult[]): void {
    if (this.#unseen.size === 0) return;
    const written = (steps ?? []).slice(0, -1).flatMap(({ changes }) => changes.map(({ key }) => key));
    for (const key of [...[...this.#fields].flatMap((field) => Object.keys(readField(object, field))), ...written]) {
      if (this.#annotations.has(key)) continue;
      if (this.#annotations.size < MAX_KEYS) this.#annotations.add(key);
      this.#unseen.delete(key);
      for (const prefix of this.#prefixes) if (patternMatchesKey(prefix, key)) this.#unseen.delete(prefix);
    }
    for (const key of Object.keys(readField(object, 'labels'))) if (this.#unseen.has(key)) this.#labels.add(key);
  }

  suggestions(): Notice[] {
    return [...this.#unseen].flatMap((pattern) => {
      const similar = this.#similarTo(pattern);
      const isLabel = this.#labels.has(pattern) && !this.#isWritten(pattern, isLabels);
      const hints = [
        ...(similar ? [`Did you mean ${similar}?`] : []),
        ...(isLabel ? [`It is a label here: ${this.#ifLabel.get(pattern)}.`] : []),
      ];
      return hints.length > 0 ? { message: `no object has the annotation ${pattern}`, hints } : [];
    });
  }

  #similarTo(pattern: string): string | undefined {
    // After a finished rename the old key is gone, and the new one is no correction of it.
    const isSource = this.#sources.some(
      (source) => patternMatchesKey(source, pattern) || patternMatchesKey(pattern, source),
    );
    const keys = [...this.#annotations].filter((key) => !(isSource && this.#isWritten(key, isAnnotations)));
    if (!isPrefixPattern(pattern))
      return closestSpelling(pattern, keys) ?? keys.find((key) => key.endsWith(`/${pattern}`));
    const prefixes = keys.filter((key) => key.includes('/')).map((key) => key.replace(/\/.*/, '/*'));
    // A wider prefix would widen an edit.
    return closestSpelling(
      pattern,
      prefixes.filter((prefix) => !patternMatchesKey(prefix, pattern)),
    );
  }

  #isWritten(key: string, isIn: (field: Field) => boolean): boolean {
    return this.#writes.some((edit) => isIn(edit.field) && patternMatchesKey(edit.key, key));
  }
}

/** The annotation or prefix without which an edit does nothing. */
function sourceOf(edit: Edit): string | [] {
  if ('source' in edit) return edit.source;
  return edit.action === 'remove' && isAnnotations(edit.field) ? edit.key : [];
}
