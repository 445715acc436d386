import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createTemporaryFolder } from '../lib/lifetime.js';
import { createWorkspace } from '../lib/workspace.js';
import { expectCount, measureCommand, printTable, runBenchmarks } from './measure.js';
import { repositorySuite } from './repository-suite.js';

export async function manifestSuite({ manifests, runs }, binaries) {
  // `kubectl annotate --local` requires a kubeconfig, although it never contacts the server.
  const env = createWorkspace(createTemporaryFolder(), {
    binaries,
    server: 'https://127.0.0.1:1',
    tokens: { engineer: 'unused' },
  });
  const benchmark = (count, editedFraction, command) => async () => {
    const files = writeManifestFiles(path.join(env.HOME, `tree-${count}`), count);
    const sample = await measureCommand(`${command} -R -f tree-${count}`, env);
    const output = command.includes('--in-place')
      ? files.map((file) => readFileSync(file, 'utf8')).join('')
      : sample.stdout;
    expectCount(command, output.match(/owner: new-team/g)?.length, Math.ceil(count * editedFraction));
    return sample;
  };
  const editTenth = 'kubectl annotate-where --match owner=team-0 --set owner=new-team';
  const editAll = 'kubectl annotate-where --match owner --set owner=new-team';

  const results = await runBenchmarks(
    {
      'kubectl annotate --local, all': benchmark(
        manifests,
        1,
        'kubectl annotate --local --overwrite -o yaml owner=new-team',
      ),
      'plugin --local, all': benchmark(manifests, 1, `${editAll} --local`),
      'plugin --in-place, all': benchmark(manifests, 1, `${editAll} --in-place`),
      'plugin --in-place, a tenth': benchmark(manifests, 0.1, `${editTenth} --in-place`),
      'plugin --local, all of 4 times as many': benchmark(manifests * 4, 1, `${editAll} --local`),
    },
    runs,
  );
  const [kubectl, local, inPlace, inPlaceTenth, larger] = Object.values(results).map(({ seconds }) => seconds);
  printTable(`${manifests} manifests, one Deployment in each file`, results, {
    'kubectl ÷ plugin --local': kubectl / local,
    'kubectl ÷ plugin --in-place, all': kubectl / inPlace,
    'kubectl ÷ plugin --in-place, a tenth': kubectl / inPlaceTenth,
    'growth for 4 times as many': larger / local,
  });
  await repositorySuite(env, runs);
}

function writeManifestFiles(folder, count) {
  return Array.from({ length: count }, (_, index) => {
    const file = path.join(folder, `team-${index % 50}`, `app-${index}.yaml`);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, deployment(`app-${index}`, `team-${index % 10}`));
    return file;
  });
}

function deployment(name, owner) {
  return `# Deployed by the pipeline.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
  labels:
    app: ${name}
  annotations:
    owner: ${owner} # on call
    runbook: "https://example.com/${name}"
spec:
  replicas: 2
  selector:
    matchLabels:
      app: ${name}
  template:
    metadata:
      labels:
        app: ${name}
    spec:
      containers:
        - name: app
          image: example.com/${name}:1.2.3
          ports:
            - containerPort: 8080
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
`;
}
