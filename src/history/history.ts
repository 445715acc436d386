import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { jsonLine, tryParseJson } from '../formats/json.ts';
import { errorMessage, type Notice } from '../util/errors.ts';
import { clusterAddressesOf, shortId } from './format.ts';
import type { RunFileHeader } from './schema.ts';

const extensions = { journal: 'jsonl', link: 'link', gap: 'gap' };

/**
 * The state folder has a file for each journalled run: the journal, or a link to it. Names sort by time and carry
 * a hash of the server's URL, so that finding the last run opens no other cluster's files.
 */
export function historyFolder(): string {
  const configured = process.env.XDG_STATE_HOME;
  const state = configured && path.isAbsolute(configured) ? configured : path.join(homedir(), '.local', 'state');
  return path.join(state, 'kubectl-annotate-where');
}

export function createHistoryFolder(): void {
  mkdirSync(historyFolder(), { recursive: true, mode: 0o700 });
}

/** A run on several servers has its journal under the first, and a link under each of the others. */
export function historyFile(
  header: RunFileHeader,
  kind: keyof typeof extensions,
  server = serversOf(header)[0] ?? '',
): string {
  const { created, id } = header;
  const name = `${created.replaceAll(':', '')}-${serverTag(server)}-${shortId(id)}`;
  return path.join(historyFolder(), `${name}.${extensions[kind]}`);
}

export function linkFromHistory(header: RunFileHeader, journal: string, warn: (notice: Notice) => void): void {
  const isInHistory = path.resolve(journal) === historyFile(header, 'journal');
  const servers = serversOf(header).slice(isInHistory ? 1 : 0);
  if (header.objects === 0 || servers.length === 0) return;
  const link = jsonLine({
    id: header.id,
    journal: path.resolve(journal),
    run: header.run,
    undo: header.undo || undefined,
  });
  try {
    createHistoryFolder();
    for (const server of servers)
      writeFileSync(historyFile(header, 'link', server), link, { mode: 0o600, flush: true });
  } catch (error) {
    if (!header.undo) warn(unnoted(error, 'Undo this run by its file.'));
  }
}

/**
 * Marks a run that keeps no journal, with an empty file, or `--undo last` would reverse the run before it.
 * Returns a mark for each server where there is such a run and the folder can be written.
 */
export function markGap(header: RunFileHeader, warn: (notice: Notice) => void): string[] {
  try {
    const servers = header.undo ? [] : serversOf(header).filter((server) => historyOf([server]).length > 0);
    const marks = servers.map((server) => historyFile(header, 'gap', server));
    for (const mark of marks) writeFileSync(mark, '', { mode: 0o600 });
    return marks;
  } catch (error) {
    warn(unnoted(error, 'This run keeps no journal, and cannot be undone.'));
    return [];
  }
}

function unnoted(error: unknown, hint: string): Notice {
  return {
    message: `--undo last will not find this run, and may reverse an older one: ${errorMessage(error)}`,
    hints: [hint],
  };
}

/** The journals, links and gaps of runs on any of the servers, or on any at all, newest first. */
export function historyOf(servers?: string[]): string[] {
  const folder = historyFolder();
  const names = existsSync(folder) ? readdirSync(folder) : [];
  const pattern = new RegExp(`-(${servers?.map(serverTag).join('|') ?? '\\w+'})-\\w+\\.(jsonl|link|gap)$`);
  return names
    .filter((name) => pattern.test(name))
    .sort()
    .reverse()
    .map((name) => path.join(folder, name));
}

/** Where an item of the history has its journal and, for a link, what that journal's header must say. */
export function journalAt(item: string): { file?: string } & Partial<Pick<RunFileHeader, 'id' | 'run' | 'undo'>> {
  if (item.endsWith('.jsonl')) return { file: item };
  const { journal, ...header } = (tryParseJson(readFileSync(item, 'utf8')) ?? {}) as { journal?: string };
  return { ...header, file: journal };
}

function serversOf(header: RunFileHeader): string[] {
  return [...new Set(clusterAddressesOf(header).map(({ server }) => server))];
}

function serverTag(server: string): string {
  return createHash('sha256').update(server).digest('hex').slice(0, 12);
}
