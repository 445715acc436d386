import { expect, test } from 'vitest';
import { KeyFinder } from '../../src/manifests/leftovers/mentions.ts';
import { LAST_APPLIED, patternsOverlap } from '../../src/model/keys.ts';
import { conditionHolds, parseMatch } from '../../src/select/match.ts';
import { parseShownItems, readShownValues } from '../../src/select/shown-items.ts';

const annotations = {
  allow: '10.0.0.0/8, 192.0.2.1 ,',
  url: 'http://a has b',
  config: '{"timeout": 5, "id": 12345678901234567890, "a,b@c": "x", "tags": ["a", 1], "hosts": "a, b", "off": null}',
  'dd.io/web.logs': '[{"service": "shop"}]',
  'dd.io/proxy.logs': '[{"service": "edge"}]',
  'dd.io/web.checks': 'not JSON',
};
const objectWith = (kind, entries) => ({ apiVersion: 'v1', kind, metadata: { name: 'a', annotations: entries } });
const show = (list, object) => readShownValues(parseShownItems(list, '--show'), 'annotations', object);

test.for([
  ['allow has 192.0.2.1', true],
  ['allow has 192.0.2', false],
  ['allow lacks 10.0.0.0/8', false],
  ['absent has a', false],
  ['absent lacks a', true],
  ['url=http://a has b', true],
  ['url in (http://a has b)', true],
  ['config:.timeout=5', true],
  ['config:.timeout!=5', false],
  ['config:.id=12345678901234567890', true],
  ['config:.timeout in (4,5)', true],
  ['config:.timeout=~^5$', true],
  ['config:["a,b@c"] in @list.txt', true],
  ['config:.off', true],
  ['!config:.absent', true],
  ['config:.hosts has b', true],
  ['config:.tags has 1', true],
  ['config:.tags lacks a', false],
  ['url:.a', false],
  ['url:.a!=x', true],
  ['dd.io/*.logs:[0].service=edge', true],
  ['dd.io/*.logs:[0].service!=edge', false],
  ['!dd.io/* except (*.logs)', false],
  ['!dd.io/* except (*.logs,\n dd.io/web.checks)', true],
  ['dd.io/* except (*.logs)', true],
  ['dd.io/*.logs except (dd.io/web.logs, dd.io/proxy.logs)', false],
])('--match %s gives %s', ([text, expected]) => {
  const condition = parseMatch(text, '--match', new Map([['list.txt', new Set(['x'])]]));
  expect(conditionHolds(condition, annotations)).toBe(expected);
});

test.for([
  ['allow lacks', /item is empty/],
  ['allow lacks  ', /item is empty/],
  ['allow has a,b', /has a comma/],
  ["allow lacks 'a'", /quoted item/],
  ['allow lacks a && env=prod', /list of conditions/],
  ['!allow has a', /not a condition/],
  ['!owner in @list.txt', /not a condition/],
  ['config:!=5', /path/],
  ['config:.a[*]=5', /path/],
  ['config:.a:=5', /not a condition/],
  ['*:.a', /too wide/],
  ['!a/* except ()', /key is empty/],
  ['!a/* except (a/b,)', /key is empty/],
  ['!a/* except (b)', /matches no key of/],
  ['!a/* except (a/*)', /every key/],
  ['!a except (a)', /needs a pattern/],
  ['!a/*:.b except (a/b)', /needs a pattern/],
])('--match %s is refused', ([text, cause]) => {
  expect(() => parseMatch(text)).toThrow(cause);
});

test('a path neither prints nor tests the data of a Secret', () => {
  const copyOf = (kind) => JSON.stringify({ apiVersion: 'v1', kind, data: { password: 'c2VjcmV0' } });
  const path = `${LAST_APPLIED}:.data.password`;
  const read = (kind, copiedKind) => {
    const object = objectWith(kind, { [LAST_APPLIED]: copyOf(copiedKind) });
    const holds = (owner) => conditionHolds(parseMatch(`${path}=~^c`), object.metadata.annotations, owner);
    return [holds(object), holds(undefined), show(path, object)[path]];
  };
  expect(read('Secret', 'Secret')).toEqual([false, false, '<redacted>']);
  expect(read('Template', 'Secret')).toEqual([false, false, '<redacted>']);
  expect(read('ConfigMap', 'ConfigMap')).toEqual([true, true, 'c2VjcmV0']);
});

test('--show reads members and all keys', () => {
  const object = objectWith('Pod', { ...annotations, [LAST_APPLIED]: '{}' });
  expect(show('*', object)).toEqual(annotations);
  expect(show('config:["a,b@c"], dd.io/*:[0].service', object)).toEqual({
    'config:["a,b@c"]': 'x',
    'dd.io/web.logs:[0].service': 'shop',
    'dd.io/proxy.logs:[0].service': 'edge',
  });
  expect(() => show('NAME:.metadata.name', object)).toThrow(/no heading/);
});

test.for([
  ['a/*.logs', 'a/web*', true],
  ['a/*.logs', 'a/*.checks', false],
  ['*/owner', 'b/*', true],
  ['a/*', 'b/*', false],
  ['a/b', 'a/*b', true],
])('the overlap of %s and %s is %s', ([a, b, expected]) => {
  expect([patternsOverlap(a, b), patternsOverlap(b, a)]).toEqual([expected, expected]);
});

test.for(['dd.io/*.logs', '*.logs', '*d*/*.l*s'])('the search for leftovers finds whole keys that match %s', (key) => {
  const text = String.raw`dd.io/a.logs dd.io/a.checks {.metadata.annotations.dd\.io/b\.logs} /annotations/dd.io~1c.logs`;
  const found = new KeyFinder([key]).mentionsIn(text).map((mention) => mention.key);
  expect(found).toEqual(['dd.io/a.logs', 'dd.io/b.logs', 'dd.io/c.logs']);
});
