import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { decodeText } from '../../io/read-text.ts';
import { getFieldByPath, isRecord } from '../../model/object.ts';
import { RunError } from '../../util/errors.ts';
import { parseDocumentsLazily, pathInKubeFolder, unreadableConfigError } from './config-file.ts';
import { findProgram } from './find-program.ts';

/**
 * Throws if the policy in the kuberc file forbids this credential plugin. We have to check the policy ourselves,
 * because kubectl does not enforce it for kubectl plugins such as this one.
 */
export function checkPluginPolicy(command: string, kubercFlag: string | undefined): void {
  const file = findKubercFile(kubercFlag);
  if (!file) return;
  for (const preference of readPreferences(file)) {
    const explanation = explainWhyForbidden(command, preference);
    if (explanation) {
      throw new RunError(
        `the kuberc ${file} does not let the credential plugin ${command} run: ${explanation}`,
        'Check its credentialPluginPolicy and credentialPluginAllowlist.',
      );
    }
  }
}

function findKubercFile(kubercFlag: string | undefined): string | undefined {
  const { KUBERC, KUBECTL_KUBERC } = process.env;
  if (kubercFlag) return kubercFlag;
  if (KUBERC === 'off' || KUBECTL_KUBERC?.toLowerCase() === 'false') return undefined;
  return KUBERC || [pathInKubeFolder('kuberc')].find(existsSync);
}

/**
 * Returns every Preference document in the kuberc file. kubectl uses only the first one whose apiVersion it supports.
 * We do not know the version of the user's kubectl, so we enforce all of them.
 */
function readPreferences(file: string): Record<string, unknown>[] {
  try {
    const text = decodeText(readFileSync(file), 'the file');
    // A file without a credential plugin policy is not parsed, so that an unrelated mistake in it does not stop the run.
    if (!text.includes('credentialPlugin')) return [];
    return [...parseDocumentsLazily(text)].filter(isRecord).filter(({ kind }) => kind === 'Preference');
  } catch (error) {
    throw unreadableConfigError('kuberc', file, error);
  }
}

/** Returns the end of the error message if the Preference forbids the command. */
function explainWhyForbidden(command: string, preference: Record<string, unknown>): string | undefined {
  const policy = preference.credentialPluginPolicy || 'AllowAll';
  const allowlist = preference.credentialPluginAllowlist;
  if (policy === 'DenyAll') return 'the policy is DenyAll';
  if (policy === 'AllowAll') return allowlist ? 'there is an allowlist, but the policy is not Allowlist' : undefined;
  if (policy !== 'Allowlist') return 'the policy is not AllowAll, DenyAll or Allowlist';

  const allowedCommands = (Array.isArray(allowlist) ? allowlist : []).map(commandOfAllowlistEntry);
  if (!allowedCommands.every((entry) => entry !== undefined))
    return 'each entry of the allowlist must have exactly one command name or normalized path';
  const program = findProgram(command);
  const isListed = allowedCommands.some((entry) => entry === command || (program && findProgram(entry) === program));
  return isListed ? undefined : 'the plugin is not on the allowlist';
}

/** Returns the command of a valid allowlist entry. Its field is `command`, or `name` in kubectl 1.35. */
function commandOfAllowlistEntry(entry: unknown): string | undefined {
  const [command, conflictingCommand] = new Set(
    [getFieldByPath(entry, ['command']), getFieldByPath(entry, ['name'])].filter(Boolean),
  );
  return typeof command === 'string' && !conflictingCommand && path.normalize(command) === command
    ? command
    : undefined;
}
