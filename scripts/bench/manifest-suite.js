import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { temporaryFolder } from '../lib/lifetime.js';
import { createWorkspace } from '../lib/workspace.js';
import { repositorySuite } from './manifest-repository.js';
import { compare, expectCount, measure, printTable } from './measure.js';

export async function manifestSuite({ manifests, runs }, binaries) {
  // `kubectl annotate --local` wants a kubeconfig, and never uses it.
  const env = createWorkspace(temporaryFolder(), {
    binaries,
    server: 'https://127.0.0.1:1',
    tokens: { engineer: 'unused' },
  });
  const row = (count, edited, command) => async () => {
    const files = writeTree(path.join(env.HOME, `tree-${count}`), count);
    const sample = await measure(`${command} -R -f tree-${count}`, env);
    const output = command.includes('--in-place')
      ? files.map((file) => readFileSync(file, 'utf8')).join('')
      : sample.stdout;
    expectCount(command, output.match(/owner: new-team/g)?.length, Math.ceil(count * edited));
    return sample;
  };
  const tenth = 'kubectl annotate-where --match owner=team-0 --set owner=new-team';
  const all = 'kubectl annotate-where --match owner --set owner=new-team';

  const results = await compare(
    {
      'kubectl annotate --local, all': row(manifests, 1, 'kubectl annotate --local --overwrite -o yaml owner=new-team'),
      'plugin --local, all': row(manifests, 1, `${all} --local`),
      'plugin --in-place, all': row(manifests, 1, `${all} --in-place`),
      'plugin --in-place, a tenth': row(manifests, 0.1, `${tenth} --in-place`),
      'plugin --local, all of 4 times as many': row(manifests * 4, 1, `${all} --local`),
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

function writeTree(folder, count) {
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
