import { expect, test } from 'vitest';
import { mapsOfObject } from '../../../src/model/annotation-maps/object-maps.ts';
import { workload } from '../../support/objects.js';

const annotations = { k: 'v' };
const describeMaps = (object) => mapsOfObject(object).map(({ field, role }) => `${field}: ${role}`);

test("the object's own map comes first, and status and managedFields are not searched", () => {
  const metadata = { name: 'a', annotations, managedFields: [{ fieldsV1: { 'f:podAnnotations': { 'f:k': {} } } }] };
  const object = {
    apiVersion: 'example.com/v1',
    kind: 'Widget',
    data: { annotations },
    metadata,
    status: { annotations },
  };
  expect(describeMaps(object)).toEqual(['annotations: annotations', '.data.annotations: annotations']);
});

test('the template of a ReplicaSet is a copy only if the ReplicaSet has a controller', () => {
  const replicaSet = (ownerReferences) =>
    workload('ReplicaSet', 'a', { annotations, template: annotations, metadata: { ownerReferences } });
  expect(describeMaps(replicaSet([]))).toEqual(['annotations: annotations', 'template.annotations: annotations']);
  expect(describeMaps(replicaSet([{ uid: '1', controller: true }]))).toEqual([
    'annotations: annotations',
    'template.annotations: copy',
  ]);
});
