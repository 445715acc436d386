import { homedir } from 'node:os';
import path from 'node:path';
import { parseYaml, YamlError } from '../../formats/yaml.ts';
import { errorMessage, RunError } from '../../util/errors.ts';

/** A file in `~/.kube`. */
export function defaultFile(name: string): string {
  return path.join(process.env.HOME || homedir(), '.kube', name);
}

/** Parses a document only when it is asked for, since kubectl never looks past the first of a kubeconfig. */
export function* documentsIn(text: string): Generator<unknown> {
  let document = '';
  let hasBegun = false;
  for (const [index, line] of text
    .replace(/^\uFEFF/, '')
    .split('\n')
    .entries()) {
    if (hasBegun && /^---(\s|$)/.test(line)) {
      yield parseYaml(document);
      // So that an error has the file's own line number.
      document = '\n'.repeat(index);
    }
    document += `${line}\n`;
    hasBegun ||= /^\s*[^\s#%]/.test(line);
  }
  yield parseYaml(document);
}

export function unreadable(kind: 'kubeconfig' | 'kuberc', file: string, error: unknown): RunError {
  const cause = error instanceof YamlError ? `line ${error.line}: ${error.message}` : errorMessage(error);
  return new RunError(`cannot read the ${kind} ${file}: ${cause}`, ...(error instanceof RunError ? error.hints : []));
}
