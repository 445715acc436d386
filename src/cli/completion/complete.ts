import { setTimeout as sleep } from 'node:timers/promises';
import { type FlagName, type Flags, flagsByName, nameOfShortFlag } from '../../flags.ts';
import { escapeForTerminal } from '../../text/printable.ts';
import { parseArgv } from '../argv.ts';
import { warningCodes } from '../warnings-as-errors.ts';
import { ClusterCompletions } from './cluster-completions.ts';
import { pathCompletions } from './paths.ts';

const TIMEOUT_MS = 1500;
const MAX_SUGGESTED_RUNS = 20;

/** The last line of a reply is a sum of these numbers (Cobra's ShellCompDirective). It tells the shell what to do. */
const shellCompletionDirectives = { allowFiles: 0, noSpace: 2, noFiles: 4 };

const FLAGS_THAT_BEGIN_WITH_KEY: FlagName[] = [
  'match',
  'was',
  'set',
  'remove',
  'rename',
  'copy',
  'replace',
  'add-item',
  'remove-item',
  'map',
  'to-label',
  'set-from',
  'inherit',
];

interface Completion {
  suggestions: string[];
  directive?: number;
}

/** Answers kubectl's request to complete the last word. After an error or a timeout, the reply has no suggestions. */
export async function complete(words: string[]): Promise<string> {
  const empty: Completion = { suggestions: [] };
  const controller = new AbortController();
  const { suggestions, directive = shellCompletionDirectives.noFiles } = await Promise.race([
    completeLastWord(words, controller.signal).catch(() => empty),
    sleep(TIMEOUT_MS, empty),
  ]);
  controller.abort();
  return `${[...suggestions, `:${directive}`].join('\n')}\n`;
}

async function completeLastWord(words: string[], signal: AbortSignal): Promise<Completion> {
  const word = words.at(-1) ?? '';
  const earlierWords = words.slice(0, -1);
  const [, flagBeforeEquals, valueAfterEquals = ''] = /^(--?[\w-]+)=(.*)$/s.exec(word) ?? [];
  const previousFlag = flagNameOf(earlierWords.at(-1));
  const isValueOfPreviousFlag = previousFlag !== undefined && flagsByName.get(previousFlag)?.value !== undefined;
  if (!isValueOfPreviousFlag && !flagBeforeEquals && word.startsWith('-')) return { suggestions: suggestFlags(word) };

  const { flags, positionals } = tryParseArgv(isValueOfPreviousFlag ? earlierWords.slice(0, -1) : earlierWords);
  const cluster = new ClusterCompletions(flags, positionals, signal);
  if (isValueOfPreviousFlag) return completeFlagValue(previousFlag, word, cluster);
  if (flagBeforeEquals) {
    const name = flagNameOf(flagBeforeEquals);
    return name ? completeFlagValue(name, valueAfterEquals, cluster) : { suggestions: [] };
  }

  const [type] = word.includes('/') ? word.split('/') : positionals;
  const prefix = /^.*[,/]/.exec(word)?.[0] ?? '';
  const typesOrNames = type === undefined ? await cluster.resourceTypes() : await cluster.objectNames(type);
  const options = typesOrNames.map((typeOrName) => prefix + typeOrName);
  return suggest(word, options);
}

async function completeFlagValue(name: FlagName, word: string, cluster: ClusterCompletions): Promise<Completion> {
  const { choices, modes, value: placeholder } = flagsByName.get(name) ?? {};
  if (name === 'output' && word.startsWith('jsonp')) return suggest(word, ['jsonpath='], { noSpace: true });
  if (name === 'warnings-as-errors') return suggestListItem(word, warningCodes());
  if (choices || !placeholder) return suggest(word, choices ?? modes ?? ['true', 'false']);
  if (name === 'undo' || name === 'apply-plan' || name === 'inspect') {
    const last = name === 'undo' && 'last'.startsWith(word) ? ['last'] : [];
    return { suggestions: [...last, ...(await suggestRuns(word))], directive: shellCompletionDirectives.allowFiles };
  }
  if (['FILE', 'PATH', 'DIR'].includes(placeholder) || (name === 'map' && word.includes('='))) {
    return { suggestions: [], directive: shellCompletionDirectives.allowFiles };
  }
  if (name === 'namespace') return suggest(word, await cluster.objectNames('namespaces'));
  if (name === 'namespace-selector') return suggestListItem(word, await cluster.namespaceLabels());
  if (name === 'contexts') return suggestListItem(word, cluster.kubeconfigNames('context'));
  if (name === 'show' || name === 'count-by') return suggestListItem(word, [...(await cluster.annotations()).keys()]);
  if (name === 'context' || name === 'cluster' || name === 'user') return suggest(word, cluster.kubeconfigNames(name));
  if (!FLAGS_THAT_BEGIN_WITH_KEY.includes(name)) return { suggestions: [] };
  return (name === 'match' && completeListFile(word)) || completeAnnotation(name, word, cluster);
}

/** Completes the FILE of `KEY in @FILE`. The shell cannot, because it would take the whole condition as a path. */
function completeListFile(word: string): Completion | undefined {
  const [, textBeforePath, path = ''] = /^([^\s=]+\s+(?:not)?in\s*@)(.*)$/.exec(word) ?? [];
  if (!textBeforePath) return undefined;
  const options = pathCompletions(path).map((completedPath) => textBeforePath + completedPath);
  const hasFolder = suggest(word, options).suggestions.some((suggestion) => suggestion.endsWith('/'));
  return suggest(word, options, { noSpace: hasFolder });
}

/** Completes an annotation key, or the value after `KEY=`. */
async function completeAnnotation(name: FlagName, word: string, cluster: ClusterCompletions): Promise<Completion> {
  const [, key, operator] = /^([^=!]+)(==|!=|=)/.exec(word) ?? [];
  const annotations = await (name === 'inherit' ? cluster.annotations('namespaces', false) : cluster.annotations());
  if (key !== undefined) {
    const values = name === 'match' || name === 'set' ? [...(annotations.get(key) ?? [])] : [];
    const options = values.map((value) => `${key}${operator}${value}`);
    return suggest(word, options);
  }
  const negation = name === 'match' && word.startsWith('!') ? '!' : '';
  const valueMayFollow = !negation && (name === 'match' || flagsByName.get(name)?.value?.includes('='));
  const options = [...annotations.keys()].map((annotationKey) => negation + annotationKey);
  return suggest(word, options, { noSpace: valueMayFollow });
}

/** Suggests the options that begin with `word`. With `noSpace`, the shell adds no space after the completed word. */
function suggest(word: string, options: string[], { noSpace = false } = {}): Completion {
  return {
    suggestions: [...new Set(options)].filter((option) => option.startsWith(word) && isSafeForShell(option)).sort(),
    directive: shellCompletionDirectives.noFiles + (noSpace ? shellCompletionDirectives.noSpace : 0),
  };
}

/** Completes the last item of a comma-separated list, with the items that the list does not have yet. */
function suggestListItem(word: string, items: string[]): Completion {
  const earlierItems = word.replace(/[^,]*$/, '');
  const options = items.filter((item) => !earlierItems.split(',').includes(item)).map((item) => earlierItems + item);
  return suggest(word, options);
}

async function suggestRuns(word: string): Promise<string[]> {
  const { runs } = await (await import('../../history/past-runs.ts')).pastRuns();
  return runs
    .filter(({ id }) => id.startsWith(word) && isSafeForShell(id))
    .slice(0, MAX_SUGGESTED_RUNS)
    .map(({ id, created, changed, message }) => {
      const description = `${created.slice(0, 16)}, ${changed} changed${message ? `, ${message}` : ''}`;
      return `${id}\t${description.replace(/[^\w .,:/@+=-]/g, '')}`;
    });
}

function suggestFlags(word: string): string[] {
  return [...flagsByName]
    .filter(([name]) => `--${name}`.startsWith(word))
    .map(([name, { description }]) => `--${name}\t${description}`);
}

function flagNameOf(word = ''): FlagName | undefined {
  const name = /^-\w$/.test(word) ? nameOfShortFlag(word.slice(1)) : /^--(.+)/.exec(word)?.[1];
  return name !== undefined && flagsByName.has(name) ? (name as FlagName) : undefined;
}

/**
 * Returns no flags for a command line that does not parse. No cluster is contacted in that case, because the line may
 * have a `--context` that was not understood.
 */
function tryParseArgv(words: string[]): { flags: Flags | undefined; positionals: string[] } {
  try {
    return parseArgv(words);
  } catch {
    return { flags: undefined, positionals: [] };
  }
}

/** Some completion scripts let the shell expand a suggestion, which would run a value such as `$(command)`. */
function isSafeForShell(suggestion: string): boolean {
  return escapeForTerminal(suggestion) === suggestion && !/[$`"'\\;|&<>(){}]/.test(suggestion);
}
