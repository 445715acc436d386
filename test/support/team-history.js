import { rmSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { parseLines } from './sandbox.js';
import { uniqueName } from './unique-name.js';

/** Creates a history namespace with one name in each cluster, and makes the sandbox's commands use it. */
export async function useHistoryNamespace(sandbox, clusters = [sandbox]) {
  const name = uniqueName();
  for (const { api } of clusters) await api('POST', '/api/v1/namespaces', { metadata: { name } });
  sandbox.env.KUBECTL_ANNOTATE_WHERE_HISTORY_NAMESPACE = name;
  return name;
}

export function loseLocalState(sandbox) {
  for (const file of sandbox.journals()) rmSync(file);
}

/** What one cluster has in a history namespace, read without the plugin's code. */
export function historyIn({ api }, namespace) {
  const secretsPath = `/api/v1/namespaces/${namespace}/secrets`;
  const leasesPath = `/apis/coordination.k8s.io/v1/namespaces/${namespace}/leases`;
  const secrets = async () => (await api('GET', secretsPath)).items;
  const leases = async () => (await api('GET', leasesPath)).items;
  return {
    secretsPath,
    leasesPath,
    secrets,
    leases,
    /** The lines after the header, of the journal with this id or of the only journal. */
    async lines(id = '') {
      const own = (await secrets()).filter(({ metadata }) => metadata.name.includes(id));
      // The head sorts first, and has the end of the data.
      const [head, ...chunks] = own.map(({ data }) => Buffer.from(data['journal.gz'], 'base64'));
      return head ? parseLines(gunzipSync(Buffer.concat([...chunks, head])).toString()).slice(1) : [];
    },
    /** Spares a test the wait for the Leases of a killed run. */
    async shortenLeases() {
      for (const { metadata } of await leases()) {
        await api('PATCH', `${leasesPath}/${metadata.name}`, { spec: { leaseDurationSeconds: 1 } });
      }
    },
  };
}
