import type { PatchOptions } from '../apply/cluster-writer.ts';
import type { Advisor } from '../plan/advisor.ts';
import type { CompiledRule } from '../rules/compiled-rule.ts';
import type { ClusterWriteTarget } from '../sources/cluster/cluster-target.ts';
import type { CommandScope } from '../sources/source.ts';
import { competingManagerAdvisor } from './competing-managers.ts';
import { copiedKeyAdvisor } from './copied-keys.ts';
import { droppedFieldAdvisor } from './dropped-fields.ts';
import { podRestartAdvisor } from './pod-restarts.ts';
import { revertedEditAdvisor } from './reverted-edits.ts';
import { rollbackAdvisor } from './rollbacks.ts';
import { systemObjectAdvisor } from './system-objects.ts';
import { unsearchedKeyAdvisor } from './unsearched-keys.ts';

/** The advisors that warn when a search of a cluster finds less, or more, than the user probably meant. */
export function advisorsForClusterSearch(rules: CompiledRule[], commandScope: CommandScope): Advisor[] {
  return [unsearchedKeyAdvisor(rules), systemObjectAdvisor(rules, commandScope)];
}

/** The advisors that warn when an edit of live objects will not last, or will do more than its preview shows. */
export function advisorsForClusterWrites(
  { fieldManager, batching, qps }: PatchOptions,
  { isUndo = false } = {},
): Advisor<ClusterWriteTarget>[] {
  return [
    // An undo restores what a tool such as Helm deployed, so it matters only who owns the keys.
    isUndo ? competingManagerAdvisor(fieldManager) : revertedEditAdvisor(fieldManager),
    podRestartAdvisor({ isSpreadOverTime: batching !== undefined || qps !== undefined }),
    copiedKeyAdvisor(),
    rollbackAdvisor(),
    droppedFieldAdvisor(),
  ];
}
