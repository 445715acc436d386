import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { createFolder } from '../../io/create-folder.ts';
import { shortHash } from '../../util/short-hash.ts';
import { clusterAddressesOf, shortId } from '../format.ts';
import type { HistoryFilter } from '../journal-store.ts';
import type { RunFileHeader } from '../schema.ts';

/**
 * The state folder has one file for each step of a run and each of its servers: the journal, a link to the journal, or
 * an empty marker if the run kept no journal. A file is named `TIME-SERVER-ID.EXTENSION`. So the names sort by time,
 * and a search for one server's runs opens no file of another server.
 */
const EXTENSIONS = { journal: 'jsonl', link: 'link', marker: 'gap' };

type StateFileKind = keyof typeof EXTENSIONS;

export interface StateFile {
  file: string;
  kind: StateFileKind;
  /** The ISO time in the file's name. */
  created: string;
}

export function stateFolderPath(): string {
  const configured = process.env.XDG_STATE_HOME;
  const stateHome = configured && path.isAbsolute(configured) ? configured : path.join(homedir(), '.local', 'state');
  return path.join(stateHome, 'kubectl-annotate-where');
}

export function createStateFolder(folder: string): void {
  createFolder(folder, 0o700);
}

/** A run on several servers has its journal under the name of the first server, and a link for each other server. */
export function stateFilePath(
  folder: string,
  header: RunFileHeader,
  kind: StateFileKind,
  server = serverUrlsOf(header)[0] ?? '',
): string {
  const time = header.created.replaceAll(':', '');
  return path.join(folder, `${time}-${hashOfServerUrl(server)}-${shortId(header.id)}.${EXTENSIONS[kind]}`);
}

/** Newest first. It opens none of the files. */
export function listStateFiles(folder: string, { servers, since = '', id }: HistoryFilter): StateFile[] {
  const serverPattern = servers?.map(hashOfServerUrl).join('|') ?? '\\w+';
  const namePattern = new RegExp(`^(.*)-(?:${serverPattern})-(\\w+)\\.(jsonl|link|gap)$`);
  const names = existsSync(folder) ? readdirSync(folder).sort().reverse() : [];
  return names.flatMap((name) => {
    const [, time, idInName, extension] = namePattern.exec(name) ?? [];
    if (time === undefined || (id !== undefined && idInName !== shortId(id))) return [];
    const created = time.replace(/T(\d\d)(\d\d)/, 'T$1:$2:');
    return created >= since ? { file: path.join(folder, name), kind: kindOfExtension(extension), created } : [];
  });
}

export function serverUrlsOf(header: RunFileHeader): string[] {
  return [...new Set(clusterAddressesOf(header).map(({ server }) => server))];
}

function kindOfExtension(extension: string | undefined): StateFileKind {
  if (extension === EXTENSIONS.journal) return 'journal';
  return extension === EXTENSIONS.link ? 'link' : 'marker';
}

function hashOfServerUrl(server: string): string {
  return shortHash(server, 12);
}
