import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { decodeText } from '../../io/read-text.ts';
import { getPath, isRecord } from '../../model/object.ts';
import { RunError } from '../../util/errors.ts';
import { defaultFile, documentsIn, unreadable } from './config-file.ts';
import { findProgram } from './find-program.ts';

/** Throws unless kuberc lets this credential plugin run. kubectl does not apply its policy to a kubectl plugin. */
export function checkPluginPolicy(command: string, flag: string | undefined): void {
  const file = kubercFile(flag);
  if (!file) return;
  for (const preference of preferencesIn(file)) {
    const objection = objectionTo(command, preference);
    if (objection) {
      throw new RunError(
        `the kuberc ${file} does not let the credential plugin ${command} run: ${objection}`,
        'Check its credentialPluginPolicy and credentialPluginAllowlist.',
      );
    }
  }
}

function kubercFile(flag: string | undefined): string | undefined {
  const { KUBERC, KUBECTL_KUBERC } = process.env;
  if (flag) return flag;
  if (KUBERC === 'off' || KUBECTL_KUBERC?.toLowerCase() === 'false') return undefined;
  return KUBERC || [defaultFile('kuberc')].find(existsSync);
}

/** kubectl takes the first whose version it knows. That depends on the kubectl, so here all of them count. */
function preferencesIn(file: string): Record<string, unknown>[] {
  try {
    const text = decodeText(readFileSync(file), 'it');
    // A mistake in a file that sets no policy is no concern of ours.
    if (!text.includes('credentialPlugin')) return [];
    return [...documentsIn(text)].filter(isRecord).filter(({ kind }) => kind === 'Preference');
  } catch (error) {
    throw unreadable('kuberc', file, error);
  }
}

function objectionTo(command: string, preference: Record<string, unknown>): string | undefined {
  const policy = preference.credentialPluginPolicy || 'AllowAll';
  const allowlist = preference.credentialPluginAllowlist;
  if (policy === 'DenyAll') return 'the policy is DenyAll';
  if (policy === 'AllowAll') return allowlist ? 'there is an allowlist, but the policy is not Allowlist' : undefined;
  if (policy !== 'Allowlist') return 'the policy is not AllowAll, DenyAll or Allowlist';

  const allowed = (Array.isArray(allowlist) ? allowlist : []).map(commandOf);
  if (!allowed.every((entry) => entry !== undefined)) return 'each entry of the allowlist needs one name or clean path';
  const program = findProgram(command);
  const isListed = allowed.some((entry) => entry === command || (program && findProgram(entry) === program));
  return isListed ? undefined : 'it is not on the allowlist';
}

/** kubectl 1.35 calls the field `name`. */
function commandOf(entry: unknown): string | undefined {
  const [command, other] = new Set([getPath(entry, ['command']), getPath(entry, ['name'])].filter(Boolean));
  return typeof command === 'string' && !other && path.normalize(command) === command ? command : undefined;
}
