import type { Cluster } from '../../cluster/cluster.ts';
import { currentValue, objectAfterChanges, objectBeforeChanges } from '../../model/change.ts';
import type { Reason } from '../../model/diagnostics/diagnostic.ts';
import { readAnnotationsOrLabels } from '../../model/field.ts';
import type { KubeObject, StringMap } from '../../model/object.ts';
import type { StoredEdit } from '../../rules/stored/stored-edit.ts';
import { compileNamespaceSelector, type NamespaceSelector } from '../../select/namespace-selector.ts';
import { isNamespaceKind, NamespaceCache } from '../cluster/namespace-cache.ts';

/** For the edits that a namespace selector applies to: whether the Namespace matches now, or why it could not be read. */
export type NamespaceAnswers = Map<StoredEdit, boolean | Reason>;

/** A selector that an edit's Namespace must match, as the stored rules before `rule` leave that Namespace. */
interface Requirement {
  selector: string;
  rule: number;
}

/** Asks whether the namespace selectors of the stored rules still match. `allEdits` are all the edits of the file. */
export function checkStoredNamespaceSelectors(cluster: Cluster, edits: StoredEdit[], allEdits: StoredEdit[]) {
  return checkRequirements(cluster, edits, allEdits, ({ mustStillMatch, ruleResults, selections }) =>
    ruleResults.flatMap(({ rule }, index) => {
      const selector = selections[index]?.spec.namespaceSelector;
      return mustStillMatch && selector ? { selector, rule } : [];
    }),
  );
}

/** Asks whether the command line's namespace selector matches, by the labels that the Namespaces have now. */
export function checkCommandLineNamespaceSelector(cluster: Cluster, edits: StoredEdit[], selector: string) {
  return checkRequirements(cluster, edits, [], () => [{ selector, rule: 0 }]);
}

async function checkRequirements(
  cluster: Cluster,
  edits: StoredEdit[],
  allEdits: StoredEdit[],
  requirementsOf: (edit: StoredEdit) => Requirement[],
): Promise<NamespaceAnswers> {
  const editsToCheck = edits.filter((edit) => requirementsOf(edit).length > 0);
  const lookups = await new NamespaceCache(cluster).readForSelector(
    editsToCheck.flatMap(({ ref }) => ref.namespace ?? []),
  );
  const namespaceEdits = allEdits.filter(({ ref }) => ref.context === cluster.context && isNamespaceKind(ref));
  const namespaceEditsByUid = new Map(namespaceEdits.map((edit) => [edit.ref.uid, edit]));
  const selectorsByText = new Map<string, NamespaceSelector>();

  function matches(namespace: KubeObject, { selector: text, rule }: Requirement): boolean {
    const selector = selectorsByText.get(text) ?? compileNamespaceSelector(text);
    selectorsByText.set(text, selector);
    return selector.matches(labelsBeforeRule(rule, namespace, namespaceEditsByUid.get(namespace.metadata.uid)));
  }

  function answerFor(edit: StoredEdit): boolean | Reason {
    const lookup = lookups.get(edit.ref.namespace ?? '') ?? [];
    if ('problem' in lookup) return lookup.problem;
    return lookup.some(({ object }) => requirementsOf(edit).every((requirement) => matches(object, requirement)));
  }
  return new Map(editsToCheck.map((edit) => [edit, answerFor(edit)]));
}

/**
 * The file may itself relabel the Namespace. A rule sees the changes of the earlier rules and no others, whether they
 * are written yet or not. If someone else has changed one of those labels, the labels count as they are.
 */
function labelsBeforeRule(rule: number, namespace: KubeObject, edit: StoredEdit | undefined): StringMap {
  const changes = edit?.changes.filter(({ field }) => field === 'labels') ?? [];
  const made = changes.filter((change) => currentValue(namespace, change) === change.to);
  const pending = edit?.isFinished ? [] : changes.filter((change) => currentValue(namespace, change) === change.from);
  if (!edit || !changes.every((change) => made.includes(change) || pending.includes(change)))
    return readAnnotationsOrLabels(namespace, 'labels');
  const earlierChanges = edit.ruleResults.flatMap((result) => (result.rule < rule ? result.changes : []));
  return readAnnotationsOrLabels(objectAfterChanges(objectBeforeChanges(namespace, made), earlierChanges), 'labels');
}
