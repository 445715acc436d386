import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';

const annotations = { owner: 'a', 'old.io/port': '1' };

test.for([
  ['--remove ownr', 'Did you mean owner?'],
  ['--remove old.oi/*', 'Did you mean old.io/*?'],
  ['--rename ownr=team', 'Did you mean owner?'],
  ['--copy old.oi/*=new.io/*', 'Did you mean old.io/*?'],
  ['--to-label ownr', 'Did you mean owner?'],
  ['--count-by ownr', 'Did you mean owner?'],
  ['--show owner,port', 'Did you mean old.io/port?'],
  ['--remove tier', '--remove-label'],
  ['--count-by tier', 'use the path .metadata.labels.tier'],
])('%s prints the hint: %s', async ([flags, hint], { cluster }) => {
  await cluster.seed({ a: annotations }, { labels: { tier: 'web' } });
  expect((await cluster.run(`cm --all ${flags}`)).stderr).toContain(hint);
  expect(await cluster.annotations()).toEqual({ a: annotations });
});

test.for([
  '--all --rename owner=owners',
  '--match owner --rename owner=a8r.io/owner',
  '--match old.io/* --rename old.io/*=old.dev/*',
  '--all --rename old.io/*=olds.io/*',
  '--all --to-label owner --remove owner',
  '--all --remove old.io/x*',
])('a second run of %s suggests nothing', async (flags, { cluster }) => {
  await cluster.seed({ a: annotations });
  expect((await cluster.run(`cm ${flags}`)).code).toBe(0);
  expect((await cluster.run(`cm ${flags}`)).stderr).not.toContain('Warning');
});

test('naming a key in --show or --copy does not allow --set to overwrite it', async ({ cluster }) => {
  await cluster.seed({ a: annotations });
  await cluster.run('cm --all --copy owner=team --set owner=b --show owner');
  expect(await cluster.owners()).toEqual({ a: 'a' });
});
