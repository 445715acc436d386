import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createTemporaryFolder } from '../lib/lifetime.js';
import { createWorkspace } from '../lib/workspace.js';
import { expectCount, measureCommand, printTable, runBenchmarks } from './measure.js';

const APPS = ['web', 'api', 'worker'];
const OBJECTS_IN_BUILD = APPS.length * 2;
const LOOP = 'for overlay in overlays/*; do kubectl kustomize "$overlay"; done';
const PLUGIN = 'kubectl annotate-where -k . -R';

/** Edits of a kustomize repository by what it builds, against a shell loop that only builds it. */
export async function buildsSuite({ overlays, runs }, binaries) {
  const env = createWorkspace(createTemporaryFolder());
  env.PATH = [binaries, env.PATH].join(path.delimiter);
  const files = generateOverlays(overlays);
  const pathOf = (name) => path.join(env.HOME, 'repository', name);
  const tenth = Math.ceil(overlays / 10);

  const benchmark = (command, check) => async () => {
    for (const [name, text] of files) {
      mkdirSync(path.dirname(pathOf(name)), { recursive: true });
      writeFileSync(pathOf(name), text);
    }
    const sample = await measureCommand(`cd repository && ${command}`, env);
    await check(command, sample.stdout);
    return sample;
  };
  const prints = (pattern, count) => (command, stdout) => expectCount(command, stdout.match(pattern)?.length, count);
  const changesOneTenth = async (command) => {
    const changed = [...files.keys()].filter((name) => readFileSync(pathOf(name), 'utf8') !== files.get(name));
    expectCount(command, changed.length, tenth);
    const builds = changed.map((name) => `kubectl kustomize repository/${path.dirname(name)}`).join(' && ');
    prints(/new-team/g, tenth)(command, (await measureCommand(builds, env)).stdout);
  };

  const results = await runBenchmarks(
    {
      'a shell loop of kubectl kustomize': benchmark(LOOP, prints(/^kind:/gm, overlays * OBJECTS_IN_BUILD)),
      'plugin --local, a query': benchmark(`${PLUGIN} --local --match owner=team-0 -o name`, prints(/web/g, tenth)),
      'plugin --in-place, the value is in the overlay': benchmark(
        `${PLUGIN} --in-place --match owner=team-0 --set owner=new-team`,
        changesOneTenth,
      ),
      'plugin --in-place, the value is in the shared base': benchmark(
        `${PLUGIN} --in-place deployments -l team=team-0,app=api --match owner=platform --set owner=new-team`,
        changesOneTenth,
      ),
    },
    runs,
  );
  const [loop, query, inOverlay, inBase] = Object.values(results).map(({ seconds }) => seconds);
  printTable(`${overlays} overlays of one base, of which ${tenth} change`, results, {
    'query ÷ loop': query / loop,
    'edit in the overlay ÷ loop': inOverlay / loop,
    'edit from the shared base ÷ loop': inBase / loop,
  });
}

function generateOverlays(count) {
  return new Map([
    ['base/kustomization.yaml', `resources:\n${APPS.map((app) => `  - ${app}.yaml\n`).join('')}`],
    ...APPS.map((app) => [`base/${app}.yaml`, manifests(app)]),
    ...Array.from({ length: count }, (_, index) => [`overlays/site-${index}/kustomization.yaml`, overlay(index)]),
  ]);
}

function overlay(index) {
  return `resources:
  - ../../base
namespace: site-${index}
labels:
  - pairs:
      team: team-${index % 10}
patches:
  - patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: web
        annotations:
          owner: team-${index % 10} # on call
`;
}

function manifests(app) {
  return `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${app}
  labels:
    app: ${app}
  annotations:
    owner: platform
spec:
  selector:
    matchLabels:
      app: ${app}
  template:
    metadata:
      labels:
        app: ${app}
    spec:
      containers:
        - name: app
          image: example.com/${app}:1.2.3
---
apiVersion: v1
kind: Service
metadata:
  name: ${app}
spec:
  selector:
    app: ${app}
  ports:
    - port: 80
`;
}
