import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { workload } from '../../support/objects.js';

const filters = [
  "@.metadata.annotations.owner == 'team-one@acme.com'",
  '@.metadata.annotations.owner=="other"',
  "'other' == @.metadata.annotations.owner",
  "@.metadata.annotations.owner != 'other'",
  "@.metadata.annotations.owner < 'p'",
  "@.metadata.annotations.owner == ''",
  '@.metadata.annotations.owner',
  String.raw`@.metadata.annotations.a8r\.io/owner == 'x y'`,
  String.raw`@.metadata.annotations['a8r\.io/owner']`,
  "@.metadata.annotations.my-key == 'a-b'",
  String.raw`@.metadata.annotations.my-key == "say \"hi\""`,
  '@.metadata.annotations.my-key == @.metadata.name',
  "@.metadata.labels.tier == 'web'",
  '@.spec.replicas > 1',
  '@.spec.replicas <= 1',
  '@.spec.replicas == 0',
  '@.spec.replicas != 3',
  '@.spec.paused == true',
  '@.spec.paused',
  "@.spec.template.spec.containers[0].name == 'app'",
  "@.spec.template.spec.containers[-1].name == 'app'",
  "@.kind == 'Deployment'",
];

test('--where selects the same objects as the same JSONPath filter in kubectl', async ({ cluster }) => {
  await cluster.create(
    workload('Deployment', 'a', {
      annotations: { owner: 'team-one@acme.com', 'my-key': 'a-b' },
      spec: { replicas: 3 },
    }),
    workload('Deployment', 'b', {
      annotations: { owner: 'other', 'a8r.io/owner': 'x y', 'my-key': 'b' },
      spec: { paused: true },
    }),
    workload('Deployment', 'c', { annotations: { owner: '', 'my-key': 'say "hi"' }, spec: { replicas: 0 } }),
    workload('Deployment', 'd', { metadata: { labels: { tier: 'web' } } }),
  );
  for (const filter of filters) {
    const template = `{range .items[?(${filter})]}deployment.apps/{.metadata.name}{'\\n'}{end}`;
    const [expected, actual] = await Promise.all([
      cluster.kubectl(['get', 'deploy', '-o', `jsonpath=${template}`]),
      cluster.run(['deploy', '-o', 'name', '--where', template]),
    ]);
    expect(expected, filter).not.toBe('');
    expect(actual, filter).toMatchObject({ code: 0, stdout: expected });
  }
});
