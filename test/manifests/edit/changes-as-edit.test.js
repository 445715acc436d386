import { expect, test } from 'vitest';
import { mapEditForAnnotations, mapEditsForObject } from '../../../src/manifests/edit/changes-as-edit.ts';
import { editFile } from '../../../src/manifests/edit/edit-file.ts';
import { annotationMapsIn } from '../../../src/manifests/nested/annotation-maps.ts';
import { HEAD, parseFile } from '../../support/manifests.js';

const mapEditsOf = {
  "an object's own map": ({ manifests }, changes) => mapEditsForObject(manifests[0], changes),
  'a nested map': ({ source }, changes) => [mapEditForAnnotations(annotationMapsIn(source)[0], changes)],
};

test.for(Object.keys(mapEditsOf))('%s that loses its last key stays only with keepsMap', (name) => {
  const withoutMap = `${HEAD}metadata:\n  name: a\n`;
  const file = parseFile(`${withoutMap}  annotations:\n    a: x\n`);
  const [document] = file.documents;
  const textAfterRemoval = (keepsMap) => {
    const maps = mapEditsOf[name](document, [{ field: 'annotations', key: 'a', from: 'x', to: null, keepsMap }]);
    return editFile(file, [{ source: document.source, maps }]).text;
  };
  expect(textAfterRemoval(true)).toBe(`${withoutMap}  annotations: {}\n`);
  expect(textAfterRemoval(false)).toBe(withoutMap);
});
