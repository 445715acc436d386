import { setTimeout as sleep } from 'node:timers/promises';
import { type FlagName, type Flags, flagsByName, nameOfShortFlag } from '../../flags.ts';
import { printable } from '../../text/printable.ts';
import { parseArgv } from '../argv.ts';
import { ClusterWords } from './cluster-words.ts';
import { pathsLike } from './paths.ts';

const PATIENCE_MS = 1500;
const MOST_RUNS = 20;

/** The last line of a reply tells kubectl what the shell should do, as a sum of these. */
const directives = { files: 0, noSpace: 2, noFiles: 4 };

const keyFlags: FlagName[] = ['set', 'remove', 'rename', 'copy', 'replace', 'map', 'to-label', 'set-from', 'inherit'];

interface Completion {
  candidates: string[];
  directive?: number;
}

/** Answers kubectl's request to complete the last word. It never fails, and never waits long. */
export async function complete(words: string[]): Promise<string> {
  const nothing: Completion = { candidates: [] };
  const giveUp = new AbortController();
  const reply = await Promise.race([replyTo(words, giveUp.signal).catch(() => nothing), sleep(PATIENCE_MS, nothing)]);
  giveUp.abort();
  return `${[...reply.candidates, `:${reply.directive ?? directives.noFiles}`].join('\n')}\n`;
}

async function replyTo(words: string[], signal: AbortSignal): Promise<Completion> {
  const word = words.at(-1) ?? '';
  const earlier = words.slice(0, -1);
  const [, attachedTo, attached = ''] = /^(--?[\w-]+)=(.*)$/s.exec(word) ?? [];
  const awaiting = flagNamed(earlier.at(-1));
  const isSeparate = awaiting !== undefined && flagsByName.get(awaiting)?.value !== undefined;
  if (!isSeparate && !attachedTo && word.startsWith('-')) return { candidates: flagCandidates(word) };

  const { flags, positionals } = parseSoFar(isSeparate ? earlier.slice(0, -1) : earlier);
  const cluster = new ClusterWords(flags, positionals, signal);
  if (isSeparate) return completeValue(awaiting, word, cluster);
  const name = flagNamed(attachedTo);
  if (attachedTo) return name ? completeValue(name, attached, cluster) : { candidates: [] };

  const [type] = word.includes('/') ? word.split('/') : positionals;
  const prefix = /^.*[,/]/.exec(word)?.[0] ?? '';
  const found = type === undefined ? await cluster.types() : await cluster.names(type);
  return {
    candidates: beginningWith(
      word,
      found.map((candidate) => prefix + candidate),
    ),
  };
}

async function completeValue(name: FlagName, word: string, cluster: ClusterWords): Promise<Completion> {
  const { choices, modes, value } = flagsByName.get(name) ?? {};
  const offer = (candidates: string[]): Completion => ({ candidates: beginningWith(word, candidates) });
  if (name === 'output' && word.startsWith('jsonp')) {
    return { ...offer(['jsonpath=']), directive: directives.noSpace | directives.noFiles };
  }
  if (choices || !value) return offer(choices ?? modes ?? ['true', 'false']);
  if (name === 'undo' || name === 'apply-plan' || name === 'inspect') {
    const last = name === 'undo' && 'last'.startsWith(word) ? ['last'] : [];
    return { candidates: [...last, ...(await runCandidates(word))], directive: directives.files };
  }
  if (value === 'FILE' || value === 'PATH' || (name === 'map' && word.includes('='))) {
    return { candidates: [], directive: directives.files };
  }
  if (name === 'namespace') return offer(await cluster.names('namespaces'));
  if (name === 'contexts') return offer(asNextItem(word, cluster.configured('context')));
  if (name === 'show' || name === 'count-by') return offer(asNextItem(word, [...(await cluster.annotations()).keys()]));
  if (name === 'context' || name === 'cluster' || name === 'user') return offer(cluster.configured(name));
  if (name !== 'match' && name !== 'was' && !keyFlags.includes(name)) return { candidates: [] };

  const [, condition, file = ''] = /^([^\s=]+\s+(?:not)?in\s*@)(.*)$/.exec(word) ?? [];
  if (name === 'match' && condition) {
    // The shell would take the whole condition for a file's name.
    const { candidates } = offer(pathsLike(file).map((found) => condition + found));
    const isFolder = candidates.some((candidate) => candidate.endsWith('/'));
    return { candidates, directive: directives.noFiles + (isFolder ? directives.noSpace : 0) };
  }

  const [, key, operator] = /^([^=!]+)(==|!=|=)/.exec(word) ?? [];
  const annotations = await (name === 'inherit' ? cluster.annotations('namespaces', false) : cluster.annotations());
  if (key !== undefined) {
    const takesValue = name === 'match' || name === 'set';
    return offer(takesValue ? [...(annotations.get(key) ?? [])].map((found) => `${key}${operator}${found}`) : []);
  }
  const bang = name === 'match' && word.startsWith('!') ? '!' : '';
  const goesOn = !bang && (name === 'match' || value.includes('='));
  return {
    ...offer([...annotations.keys()].map((found) => bang + found)),
    directive: directives.noFiles + (goesOn ? directives.noSpace : 0),
  };
}

/** The ways to go on with a list that commas separate. */
function asNextItem(word: string, items: string[]): string[] {
  const earlier = word.replace(/[^,]*$/, '');
  return items.filter((item) => !earlier.split(',').includes(item)).map((item) => earlier + item);
}

async function runCandidates(word: string): Promise<string[]> {
  const { runs } = await (await import('../../history/runs.ts')).pastRuns();
  return runs
    .filter(({ id }) => id.startsWith(word) && isInert(id))
    .slice(0, MOST_RUNS)
    .map(({ id, created, changed, message }) => {
      const about = `${created.slice(0, 16)}, ${changed} changed${message ? `, ${message}` : ''}`;
      return `${id}\t${about.replace(/[^\w .,:/@+=-]/g, '')}`;
    });
}

function flagCandidates(word: string): string[] {
  return [...flagsByName]
    .filter(([name]) => `--${name}`.startsWith(word))
    .map(([name, { description }]) => `--${name}\t${description}`);
}

function flagNamed(word = ''): FlagName | undefined {
  const name = /^-\w$/.test(word) ? nameOfShortFlag(word.slice(1)) : /^--(.+)/.exec(word)?.[1];
  return name !== undefined && flagsByName.has(name) ? (name as FlagName) : undefined;
}

/** A line that does not parse may hide a `--context`, so it gets nothing from a cluster. */
function parseSoFar(words: string[]): { flags: Flags | undefined; positionals: string[] } {
  try {
    return parseArgv(words);
  } catch {
    return { flags: undefined, positionals: [] };
  }
}

function beginningWith(word: string, candidates: string[]): string[] {
  return [...new Set(candidates)].filter((candidate) => candidate.startsWith(word) && isInert(candidate)).sort();
}

/** Some completion scripts pass candidates through the shell's own expansion. */
function isInert(candidate: string): boolean {
  return printable(candidate) === candidate && !/[$`"'\\;|&<>(){}]/.test(candidate);
}
