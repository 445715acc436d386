import { describe, expect, test } from 'vitest';
import { parseDocuments } from '../../../src/manifests/read/documents.ts';
import { manifestsIn } from '../../../src/manifests/read/manifest.ts';
import { writeTargetsIn } from '../../../src/sources/manifests/manifest-target.ts';
import { addLines } from '../../../src/sources/manifests/target-lines.ts';

const text = `# The first document has only this comment.
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels:
    owner: a
    tier: front
  annotations:
    owner: a
spec:
  template:
    metadata:
      annotations:
        scrape: "true"
`;
const documents = parseDocuments(text, 'web.yaml').map((source) => ({ source, manifests: manifestsIn(source) }));
const file = { path: 'web.yaml', text, documents };

function lineOfDiagnostic(details, target) {
  return addLines({ details, objects: [{ name: 'web' }] }, target).objects[0].line;
}

describe('a diagnostic about an object', () => {
  test.each([
    ['an annotation', { key: 'owner' }, 11],
    ['a label that has the name of an annotation', { key: 'owner', field: 'labels' }, 8],
    ['a label, if no annotation has the key', { key: 'tier' }, 9],
    ['an annotation of the pod template', { key: 'scrape' }, 16],
    ['the annotations, if the key is absent', { key: 'absent' }, 10],
    ['the annotations, if it names no key', {}, 10],
  ])('gets the line of %s', (_name, details, line) => {
    expect(lineOfDiagnostic(details, writeTargetsIn(file, [{}])[0])).toBe(line);
  });
});

test('a diagnostic about a nested map gets the line of its key, or else of the map', () => {
  const podTemplateMap = writeTargetsIn(file, [{ nested: true }])[1];
  expect(lineOfDiagnostic({ key: 'scrape' }, podTemplateMap)).toBe(16);
  expect(lineOfDiagnostic({ key: 'absent' }, podTemplateMap)).toBe(15);
});
