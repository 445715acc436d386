import { isObjectName } from '../model/keys.ts';
import type { ResourceArgument } from '../model/resource.ts';
import { quoted, quoteForShell } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';

/** Parses the positional arguments: `TYPE[,TYPE...] [NAME...]` or `TYPE/NAME...`. */
export function parseResourceArguments(positionals: string[]): ResourceArgument[] {
  for (const word of positionals) refuseMistakenArgument(word);
  const [first, ...names] = positionals;
  if (first === undefined) return [];

  if (positionals.some((word) => word.includes('/'))) return positionals.map(parseTypeAndName);
  const types = first.split(',').map(checkType);
  return types.flatMap((type) =>
    names.length > 0 ? names.map((name) => ({ type, name: checkName(name) })) : { type },
  );
}

/** Refuses common mistakes, such as the `KEY=V` and `KEY-` arguments of `kubectl annotate`. */
function refuseMistakenArgument(word: string): void {
  if (word.trim() === '') {
    throw new UsageError('a type or name is empty', {
      commandLine: 'Give a type or name, or remove the empty argument. Is a shell variable unset?',
      rulesFile: 'Give a type, or remove the empty item.',
    });
  }
  if (word.includes('=')) {
    throw new UsageError(
      `${quoted(word)} could be meant as a condition or as an edit`,
      `To select, type --match ${quoteForShell(word)}. To edit, type --set ${quoteForShell(word)}.`,
    );
  }
  if (word.endsWith('-') && word !== '-') {
    const key = word.slice(0, -1);
    throw new UsageError(
      `${quoted(word)} could be meant as a condition or as an edit`,
      `To remove the key, type --remove ${quoteForShell(key)}. To select objects without it, type --match ${quoteForShell(`!${key}`)}.`,
    );
  }
  if (/^[–—]/.test(word)) {
    throw new UsageError(`${quoted(word)} begins with a typographic dash`, 'Give a flag with plain hyphens.');
  }
}

function parseTypeAndName(word: string): ResourceArgument {
  const slash = word.indexOf('/');
  if (slash < 0) {
    throw new UsageError(
      `${quoted(word)} is mixed with TYPE/NAME arguments`,
      'Use one form for all arguments: either TYPE NAME... or TYPE/NAME...',
    );
  }
  return { type: checkType(word.slice(0, slash)), name: checkName(word.slice(slash + 1)) };
}

function checkType(type: string): string {
  if (/^[\w-]+(\.[\w-]+)*\.?$/.test(type) && type !== '-') return type;
  throw new UsageError(
    type ? `${quoted(type)} is not a type` : 'a type is empty',
    'Give a resource type such as svc, or several such as deploy,sts.',
  );
}

function checkName(name: string): string {
  if (isObjectName(name)) return name;
  throw new UsageError(
    name ? `${quoted(name)} is not a valid name` : 'a name is empty',
    'Give the type and the name of an object, as in service/api.',
  );
}
