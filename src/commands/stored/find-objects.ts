import type { Cluster } from '../../cluster/cluster.ts';
import { ResourceClient } from '../../cluster/resource-client.ts';
import type { RunFileEntry } from '../../history/schema.ts';
import { findResourceForKind } from '../../select/resources.ts';
import { RunError } from '../../util/errors.ts';

const OBJECTS_PER_ROUND = 8;
export const MAX_ROUNDS = 16;

/** The entries to look up in one round. Each round is spread over the file, because neighbours are often deleted together. */
export function sampleForRound(entries: RunFileEntry[], round: number): RunFileEntry[] {
  const stride = Math.ceil(entries.length / OBJECTS_PER_ROUND);
  return round < stride ? entries.filter((_, index) => index % stride === round) : [];
}

/** Whether the cluster has one of these objects, with its recorded uid. Returns an error if that cannot be told. */
export async function hasAnyObject(cluster: Cluster, entries: RunFileEntry[]): Promise<boolean | RunError> {
  const answers = await Promise.all(
    entries.map((entry) =>
      hasObject(cluster, entry).catch((error) => {
        if (error instanceof RunError) return error;
        throw error;
      }),
    ),
  );
  return answers.includes(true) || (answers.find((answer) => answer instanceof RunError) ?? false);
}

async function hasObject(cluster: Cluster, entry: RunFileEntry): Promise<boolean> {
  const resource = findResourceForKind(entry, (await cluster.discover()).resources);
  const found = resource && (await new ResourceClient(cluster, resource, {}).read(entry));
  return found?.object.metadata.uid === entry.uid;
}
