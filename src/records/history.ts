import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { jsonLine } from '../json.ts';
import type { Header } from './format.ts';

/**
 * The state folder has a file for each journalled run: the journal, or a link to it. Names sort by time and carry
 * a hash of the server's URL, so that finding the last run opens no other cluster's files.
 */
export function historyFolder(): string {
  const configured = process.env.XDG_STATE_HOME;
  const state = configured && path.isAbsolute(configured) ? configured : path.join(homedir(), '.local', 'state');
  return path.join(state, 'kubectl-annotate-where');
}

export function historyFile({ created, server, id }: Header, kind: 'journal' | 'link'): string {
  const name = `${created.replaceAll(':', '')}-${serverTag(server)}-${id.slice(0, 8)}`;
  return path.join(historyFolder(), `${name}.${kind === 'link' ? 'link' : 'jsonl'}`);
}

export function linkFromHistory(header: Header, journal: string): void {
  if (header.undo || header.objects === 0) return;
  mkdirSync(historyFolder(), { recursive: true, mode: 0o700 });
  writeFileSync(historyFile(header, 'link'), jsonLine({ id: header.id, journal: path.resolve(journal) }), {
    mode: 0o600,
    flush: true,
  });
}

/** The journals and links of runs on a server, newest first. */
export function historyOf(server: string): string[] {
  const folder = historyFolder();
  const names = existsSync(folder) ? readdirSync(folder) : [];
  const pattern = new RegExp(`-${serverTag(server)}-\\w+\\.(jsonl|link)$`);
  return names
    .filter((name) => pattern.test(name))
    .sort()
    .reverse()
    .map((name) => path.join(folder, name));
}

function serverTag(server: string): string {
  return createHash('sha256').update(server).digest('hex').slice(0, 12);
}
