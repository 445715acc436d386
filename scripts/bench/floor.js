// A baseline for the benchmarks: it finds or edits ConfigMaps by owner, with no discovery, checks, retries or journal.
// Usage: floor.js OLD_OWNER [NEW_OWNER]
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { gunzipSync } from 'node:zlib';

const [oldOwner, newOwner] = process.argv.slice(2);
const { clusters, users, contexts } = JSON.parse(readFileSync(process.env.KUBECONFIG, 'utf8'));
const { server, 'certificate-authority': authority } = clusters[0].cluster;
const collection = `${server}/api/v1/namespaces/${contexts[0].context.namespace}/configmaps`;
const agent = new https.Agent({ keepAlive: true, ca: readFileSync(authority) });

function request(method, url, responseKind, body) {
  const headers = {
    authorization: `Bearer ${users[0].user.token}`,
    accept: `application/json;as=${responseKind};g=meta.k8s.io;v=v1`,
    'accept-encoding': 'gzip',
    'content-type': 'application/merge-patch+json',
  };
  return new Promise((resolve, reject) => {
    const onResponse = (response) => {
      const chunks = [];
      response.on('data', (chunk) => chunks.push(chunk));
      response.on('end', () => {
        const bytes = Buffer.concat(chunks);
        if (response.statusCode === 200) resolve(response.headers['content-encoding'] ? gunzipSync(bytes) : bytes);
        else reject(new Error(String(bytes)));
      });
    };
    https.request(url, { method, agent, headers }, onResponse).on('error', reject).end(body);
  });
}

const matches = [];
let continueToken = '';
do {
  const page = JSON.parse(
    await request('GET', `${collection}?limit=500&continue=${continueToken}`, 'PartialObjectMetadataList'),
  );
  for (const { metadata } of page.items) if (metadata.annotations.owner === oldOwner) matches.push(metadata);
  continueToken = page.metadata.continue;
} while (continueToken);

if (newOwner === undefined) console.log(matches.map(({ name }) => name).join('\n'));
else {
  const queue = matches.values();
  const worker = async () => {
    for (const { name, uid, resourceVersion } of queue) {
      const patch = { metadata: { uid, resourceVersion, annotations: { owner: newOwner } } };
      await request('PATCH', `${collection}/${name}`, 'PartialObjectMetadata', JSON.stringify(patch));
    }
  };
  await Promise.all(Array.from({ length: 32 }, worker));
}
agent.destroy();
