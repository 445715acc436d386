import { objectAfterChanges } from '../../src/model/change.ts';
import { evaluatorOf } from './options.js';

/** Applies the flags to an object with these annotations. Returns its annotations afterwards, or the code of its failure. */
export async function annotationsAfter(args, annotations, fields = {}) {
  const { evaluate } = await evaluatorOf(['cm', '--all', ...(typeof args === 'string' ? args.split(' ') : args)]);
  const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', annotations }, ...fields };
  const { result, reason, changes } = evaluate(object);
  return result === 'failed' ? reason.code : (objectAfterChanges(object, changes).metadata.annotations ?? {});
}

/** The same for the value of the one key `k`. `undefined` means that it is absent. */
export async function valueAfter(args, value, fields) {
  const after = await annotationsAfter(args, value === undefined ? {} : { k: value }, fields);
  return typeof after === 'string' ? after : after.k;
}
