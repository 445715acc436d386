import type { Cluster } from '../cluster/cluster.ts';
import { groupBy } from '../util/group-by.ts';
import { originalContextOf, type RecordedCluster, recordedClustersOf } from './format.ts';
import type { JournalRef, JournalStore } from './journal-store.ts';
import type { RunFileHeader } from './schema.ts';

/** One cluster's part of a journal, and where it was found. */
export interface FoundPart {
  ref: JournalRef;
  cluster: Cluster;
  store: JournalStore;
}

/** A journal that only clusters have. Its header names them as this machine does, and has only those that were read. */
export interface JoinedJournal extends JournalRef {
  parts: FoundPart[];
  /** The clusters that stored a part which was not found, as the machine that made the step names them. */
  unread: RecordedCluster[];
  /** Each list has the contexts that have the same part, with nothing to tell the original from a restored copy. */
  ambiguities: string[][];
}

/** Makes one journal of the parts that have the same id. */
export function joinParts(found: FoundPart[]): JoinedJournal {
  const { header } = (found[0] as FoundPart).ref;
  const recorded = recordedClustersOf(header);
  const recordedFor = ({ ref }: FoundPart) =>
    recorded.find(({ entryContext }) => entryContext === originalContextOf(header, ref.part?.context));

  const candidatesOfEachPart = [...groupBy(found, ({ ref }) => ref.part?.context).values()].map((copies) =>
    closestCopies(copies, recordedFor(copies[0] as FoundPart)),
  );
  const parts = candidatesOfEachPart.map((copies) => copies[0] as FoundPart);
  const stored = new Set(found.flatMap(({ ref }) => ref.part?.storedContexts ?? []));
  for (const { ref } of parts) stored.delete(ref.part?.context ?? '');

  const addresses = parts.map((part) => {
    const { server, context } = part.cluster.connection;
    return { server, context, originalContext: recordedFor(part)?.entryContext };
  });
  return {
    file: header.id,
    header: {
      ...withAddresses(header, addresses),
      user: parts.find(({ ref }) => ref.header.user)?.ref.header.user,
      objects: parts.reduce((sum, { ref }) => sum + ref.header.objects, 0),
    },
    parts,
    unread: recorded.filter(({ context = '' }) => stored.has(context)),
    ambiguities: candidatesOfEachPart
      // Two contexts with one address are the same cluster, and not copies.
      .filter((copies) => new Set(copies.map(({ cluster }) => cluster.address)).size > 1)
      .map((copies) => copies.map(({ cluster }) => cluster.connection.context ?? cluster.connection.server)),
  };
}

/** Prefers the copies at the recorded address. A name decides only between contexts that have one address. */
function closestCopies(copies: FoundPart[], recorded: RecordedCluster | undefined): FoundPart[] {
  const atAddress = copies.filter(({ cluster }) => cluster.connection.server === recorded?.server);
  const hasName = ({ cluster }: FoundPart) => Number(cluster.connection.context === recorded?.context);
  return (atAddress.length > 0 ? atAddress : copies).toSorted((a, b) => hasName(b) - hasName(a));
}

function withAddresses(header: RunFileHeader, addresses: RecordedCluster[]): RunFileHeader {
  const [first] = addresses;
  // A connection may have no context, as in a Pod. Then it is the only one.
  if (!header.contexts || !first?.context) return { ...header, contexts: undefined, ...first };
  return { ...header, contexts: addresses.map(({ context = '', ...address }) => ({ context, ...address })) };
}
