import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../scripts/lib/paths.js';

const manualPages = readdirSync(path.join(root, 'docs')).filter((name) => name.endsWith('.md'));
const proseOf = (file) => readFileSync(file, 'utf8').replaceAll(/^```.*?^```/gms, '');
const linksOf = (file) => [...proseOf(file).matchAll(/\]\((?!https?:)([^) ]+)\)/g)].map(([, link]) => link);

/** The anchors that GitHub gives to the headings of a page. */
const anchorsOf = (file) =>
  [...proseOf(file).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test.for(['README.md', ...manualPages.map((name) => `docs/${name}`)])('every link in %s has a target', (page) => {
  const file = path.join(root, page);
  const broken = linksOf(file).filter((link) => {
    const [name, anchor] = link.split('#');
    const target = name ? path.join(path.dirname(file), name) : file;
    return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test('the index of the manual links to every page for users', () => {
  const linked = linksOf(path.join(root, 'docs/README.md'));
  expect(manualPages.filter((name) => !linked.includes(name))).toEqual([
    'README.md',
    'development.md',
    'performance.md',
  ]);
});
