import { homedir } from 'node:os';
import path from 'node:path';
import { parseYaml, YamlError } from '../../formats/yaml.ts';
import { errorMessage, RunError } from '../../util/errors.ts';

/** Returns the path of a file in `~/.kube`. */
export function pathInKubeFolder(name: string): string {
  return path.join(process.env.HOME || homedir(), '.kube', name);
}

/** Parses YAML documents one at a time. kubectl reads only the first document of a kubeconfig, and ignores later errors. */
export function* parseDocumentsLazily(text: string): Generator<unknown> {
  let document = '';
  let hasSeenContent = false;
  const lines = text.replace(/^\uFEFF/, '').split('\n');
  for (const [index, line] of lines.entries()) {
    if (hasSeenContent && /^---(\s|$)/.test(line)) {
      yield parseYaml(document);
      // The empty lines make the line numbers in a parse error match those of the file.
      document = '\n'.repeat(index);
    }
    document += `${line}\n`;
    hasSeenContent ||= /^\s*[^\s#%]/.test(line);
  }
  yield parseYaml(document);
}

export function unreadableConfigError(kind: 'kubeconfig' | 'kuberc', file: string, error: unknown): RunError {
  const cause = error instanceof YamlError ? `line ${error.line}: ${error.message}` : errorMessage(error);
  return new RunError(`cannot read the ${kind} ${file}: ${cause}`, ...(error instanceof RunError ? error.hints : []));
}
