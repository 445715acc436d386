import { closeSync, fsyncSync, lstatSync, openSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { formatJsonLine } from '../../formats/json.ts';
import { type Diagnostic, warning } from '../../model/diagnostics/diagnostic.ts';
import { errorMessage, UsageError } from '../../util/errors.ts';
import { jsonLinesInChunks } from '../format.ts';
import type { JournalWriter, NewJournalOptions, NoJournalMarker } from '../journal-store.ts';
import type { RunFileHeader } from '../schema.ts';
import { createStateFolder, listStateFiles, serverUrlsOf, stateFilePath } from './file-names.ts';

/** The content of a link file. It repeats a part of the header, so that the run is known even if the journal moves. */
export interface JournalLink extends Pick<RunFileHeader, 'id' | 'run'> {
  /** The absolute path of the journal. */
  journal: string;
  undo?: boolean;
}

export function refuseExistingJournalFile(file: string): void {
  let exists = false;
  try {
    exists = lstatSync(file, { throwIfNoEntry: false }) !== undefined;
  } catch {
    // Creating the file will fail too, and that error says what is wrong.
  }
  if (exists) {
    throw new UsageError(
      `${file} exists, and a journal is never overwritten`,
      'Give --journal a new name, or use --no-journal.',
    );
  }
}

export function createJournalFile(
  folder: string,
  header: RunFileHeader,
  lines: object[],
  { file: chosenFile, warn }: NewJournalOptions,
): JournalWriter {
  const file = chosenFile ?? stateFilePath(folder, header, 'journal');
  let descriptor: number;
  try {
    if (!chosenFile) createStateFolder(folder);
    descriptor = createAndSync(file, [header, ...lines]);
  } catch (error) {
    throw new UsageError(
      `cannot write the journal ${file}: ${errorMessage(error)}`,
      'Nothing was changed. Choose another file with --journal FILE. If you will not need to undo the run, use --no-journal.',
    );
  }
  const hasLinks = writeLinks(folder, header, path.resolve(file), warn);
  return {
    file,
    isFoundById: hasLinks || !chosenFile,
    append: (line) => writeFileSync(descriptor, formatJsonLine(line)),
    flush: async () => fsyncSync(descriptor),
    close: async () => closeSync(descriptor),
  };
}

/** A marker is needed only on a server that has an older run, which `--undo last` could reverse by mistake. */
export function writeNoJournalMarkers(
  folder: string,
  header: RunFileHeader,
  warn: (warning: Diagnostic) => void,
): NoJournalMarker {
  const markers: string[] = [];
  try {
    // `--undo last` ignores undos, so an undo needs no marker.
    for (const server of header.undo ? [] : serverUrlsOf(header)) {
      if (listStateFiles(folder, { servers: [server] }).length === 0) continue;
      const marker = stateFilePath(folder, header, 'marker', server);
      writeFileSync(marker, '', { mode: 0o600 });
      markers.push(marker);
    }
  } catch (error) {
    warn(warning('run-not-in-history', { cause: errorMessage(error), hasJournal: false }));
  }
  return {
    async remove() {
      for (const marker of markers) rmSync(marker, { force: true });
    },
  };
}

/** Makes the journal findable from each of its servers, wherever the journal is. Returns whether it wrote links. */
function writeLinks(
  folder: string,
  header: RunFileHeader,
  journal: string,
  warn: (warning: Diagnostic) => void,
): boolean {
  const isInStateFolder = journal === stateFilePath(folder, header, 'journal');
  const servers = serverUrlsOf(header).slice(isInStateFolder ? 1 : 0);
  if (header.objects === 0 || servers.length === 0) return false;
  const link: JournalLink = { id: header.id, journal, run: header.run, undo: header.undo || undefined };
  try {
    createStateFolder(folder);
    for (const server of servers) {
      writeFileSync(stateFilePath(folder, header, 'link', server), formatJsonLine(link), { mode: 0o600, flush: true });
    }
    return true;
  } catch (error) {
    if (!header.undo) warn(warning('run-not-in-history', { cause: errorMessage(error), hasJournal: true }));
    return false;
  }
}

/** Returns the descriptor of the new file, which is open for appending. */
function createAndSync(file: string, lines: object[]): number {
  const descriptor = openSync(file, 'ax', 0o600);
  try {
    for (const chunk of jsonLinesInChunks(lines)) writeFileSync(descriptor, chunk);
    fsyncSync(descriptor);
  } catch (error) {
    closeSync(descriptor);
    rmSync(file);
    throw error;
  }
  syncFolder(path.dirname(file));
  return descriptor;
}

/** Syncing the folder makes the name of a new file survive a power failure. */
function syncFolder(folder: string): void {
  try {
    const descriptor = openSync(folder, 'r');
    fsyncSync(descriptor);
    closeSync(descriptor);
  } catch {
    // Windows and some network file systems cannot sync a folder.
  }
}
