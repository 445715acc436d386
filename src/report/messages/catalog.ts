import type { DetailsByCode } from '../../model/diagnostics/diagnostic.ts';
import { adviceMessages } from './advice.ts';
import { breakageMessages } from './breakage.ts';
import { buildsMessages } from './builds.ts';
import { clusterStoreMessages } from './cluster-store.ts';
import { commandLineMessages } from './command-line.ts';
import { fieldsMessages } from './fields.ts';
import { healthMessages } from './health.ts';
import { historyMessages } from './history.ts';
import { manifestEditsMessages } from './manifest-edits.ts';
import { manifestsMessages } from './manifests.ts';
import type { Messages } from './message.ts';
import { namespacesMessages } from './namespaces.ts';
import { nestedMapsMessages } from './nested-maps.ts';
import { patchesMessages } from './patches.ts';
import { rulesMessages } from './rules.ts';
import { runMessages } from './run.ts';
import { searchMessages } from './search.ts';
import { sourceEditsMessages } from './source-edits.ts';
import { tablesMessages } from './tables.ts';
import { tracesMessages } from './traces.ts';
import { valuePartsMessages } from './value-parts.ts';

/** The manual lists the codes under these headings. */
export const messagesByTopic = {
  'The command line': commandLineMessages,
  'Rules and edits': rulesMessages,
  'Items of lists and members of JSON values': valuePartsMessages,
  'Typed fields': fieldsMessages,
  'Tables and other input files': tablesMessages,
  'Edits that may not do what you meant': adviceMessages,
  'Searching clusters': searchMessages,
  'Namespace selectors': namespacesMessages,
  'Reading manifests': manifestsMessages,
  'Editing manifests': manifestEditsMessages,
  'Patches and Helm values': patchesMessages,
  'Edits that break a build or an apply': breakageMessages,
  'Running builds': { ...buildsMessages, ...tracesMessages },
  'Editing the sources of builds': sourceEditsMessages,
  'Nested maps in a cluster': nestedMapsMessages,
  'Running and writing': runMessages,
  'Health in batches': healthMessages,
  'Plans, journals and undo': historyMessages,
  'Journals and Leases in a cluster': clusterStoreMessages,
};

export const messages: Messages<DetailsByCode> = {
  ...rulesMessages,
  ...fieldsMessages,
  ...manifestEditsMessages,
  ...commandLineMessages,
  ...tablesMessages,
  ...valuePartsMessages,
  ...searchMessages,
  ...namespacesMessages,
  ...manifestsMessages,
  ...patchesMessages,
  ...breakageMessages,
  ...buildsMessages,
  ...tracesMessages,
  ...nestedMapsMessages,
  ...historyMessages,
  ...clusterStoreMessages,
  ...adviceMessages,
  ...healthMessages,
  ...runMessages,
  ...sourceEditsMessages,
};
