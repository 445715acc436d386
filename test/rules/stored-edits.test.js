import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadStoredEdits } from '../../src/history/load-stored-edits.ts';
import { openPlanOrRun } from '../../src/history/open.ts';
import { writePlanFile } from '../../src/history/plan-file.ts';
import { serverChangesBetween } from '../../src/model/server-changes.ts';
import { evaluatorForStoredEdits } from '../../src/rules/stored-edits.ts';
import { compileSelection } from '../../src/select/selection.ts';
import {
  change,
  editOf,
  PLUGIN,
  recordRun,
  runInfo,
  SERVER,
  selectionOf,
  temporaryStore,
} from '../history/stored-runs.js';

const handOver = change('owner', 'old', 'new');
const addTeam = change('team', null, 'web');

/** `managers` has the annotation keys that each field manager owns. */
function objectWith(annotations, { managers = {}, metadata, ...fields } = {}) {
  const managedFields = Object.entries(managers).map(([manager, keys]) => ({
    manager,
    operation: 'Update',
    fieldsV1: { 'f:metadata': { 'f:annotations': Object.fromEntries(keys.map((key) => [`f:${key}`, {}])) } },
  }));
  const identity = { name: 'a', uid: 'uid-a', resourceVersion: '1' };
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { ...identity, annotations, managedFields, ...metadata },
    ...fields,
  };
}

/** Opens a plan or a run as the command does, and returns a function that evaluates the stored object "a". */
async function openEvaluator(store, fileOrId, { isUndo = false, narrowing } = {}) {
  const opened = await openPlanOrRun(store, fileOrId);
  const { edits } = await loadStoredEdits(store, opened, { isUndo, fieldManager: PLUGIN, servers: [SERVER] });
  const evaluator = evaluatorForStoredEdits(edits, { fieldManager: PLUGIN, narrowing });
  const ref = edits.find((edit) => edit.ref.name === 'a')?.ref;
  return (object, matchesFieldSelector = true) => evaluator.evaluate({ ref, object, matchesFieldSelector });
}

function openPlan(edit, header, options) {
  const { store, folder } = temporaryStore();
  const file = path.join(folder, 'plan');
  writePlanFile(file, runInfo(header), [edit]);
  return openEvaluator(store, file, options);
}

async function openUndo(edits, options) {
  const { store } = temporaryStore();
  return openEvaluator(store, (await recordRun(store, edits, options)).file, { isUndo: true });
}

const failure = (code, details = {}) => ({ result: 'failed', reason: { code, details } });
const skip = (code, details = {}) => ({ result: 'skipped', changes: [], reason: { code, details } });

describe('a plan', () => {
  test.for([
    ['is as it was', { owner: 'old', tier: '1' }, { result: 'planned', changes: [handOver, addTeam] }],
    ['has another key changed', { owner: 'old', tier: '1', note: 'x' }, { result: 'planned' }],
    ['has all the planned values, and no longer matches', { owner: 'new', team: 'web' }, { result: 'unchanged' }],
    [
      'has one planned value, on the key that selected it',
      { owner: 'new', tier: '1' },
      { result: 'planned', changes: [addTeam], patchDetails: { alreadyMade: [handOver] } },
    ],
    ['has a third value', { owner: 'x' }, failure('value-drifted', { key: 'owner', current: 'x', recorded: 'old' })],
    ['has lost an edited key', { tier: '1' }, failure('value-drifted', { current: null })],
    ['has an empty value where none was', { owner: 'old', team: '' }, failure('value-drifted', { recorded: null })],
    ['is no longer selected', { owner: 'old' }, skip('no-longer-matches')],
  ])('for an object that %s', async ([, annotations, expected]) => {
    const evaluate = await openPlan(editOf('a', [handOver, addTeam]), { selection: selectionOf('owner=old', 'tier') });
    expect(evaluate(objectWith(annotations))).toMatchObject(expected);
  });

  test('skips an object that no longer matches the field selector', async () => {
    const evaluate = await openPlan(editOf('a'));
    expect(evaluate(objectWith({ owner: 'old' }), false)).toMatchObject(skip('no-longer-matches'));
  });

  test('fails if a key that a rename relies on has drifted', async () => {
    const requires = [{ field: 'annotations', key: 'team', value: 'old' }];
    const evaluate = await openPlan(editOf('a', [change('owner', 'old', null)], { patchDetails: { requires } }));
    expect(evaluate(objectWith({ owner: 'old', team: 'old' })).result).toBe('planned');
    expect(evaluate(objectWith({ owner: 'old' }))).toMatchObject(failure('value-drifted', { key: 'team' }));
  });

  test("never puts a Secret's data into a reason", async () => {
    const key = 'kubectl.kubernetes.io/last-applied-configuration';
    const evaluate = await openPlan(editOf('a', [change(key, 'first password', null)]));
    const { reason } = evaluate(objectWith({ [key]: 'second password' }, { kind: 'Secret' }));
    expect(reason.code).toBe('value-drifted');
    expect(JSON.stringify(reason)).not.toContain('password');
  });

  test('fails if a value that a template read has drifted, even if the object is no longer selected', async () => {
    const ruleResults = [{ rule: 0, changes: [addTeam], reads: [{ path: '.data.team', value: 'web' }] }];
    const rules = [{ selection: selectionOf('tier') }];
    const evaluate = await openPlan(editOf('a', [addTeam], { ruleResults }), { rules });
    expect(evaluate(objectWith({ tier: '1' }, { data: { team: 'web' } })).result).toBe('planned');
    const drift = (current) => failure('template-input-drifted', { path: '.data.team', current, recorded: 'web' });
    expect(evaluate(objectWith({}, { data: { team: 'api' } }))).toMatchObject(drift('api'));
    expect(evaluate(objectWith({}))).toMatchObject(drift(null));
  });

  test('checks each rule on the result of the rules before it, and checks the keys that chose a table row', async () => {
    const pins = [{ field: 'annotations', key: 'tier', value: null }];
    const ruleResults = [
      { rule: 0, changes: [handOver] },
      { rule: 1, changes: [addTeam], pins },
    ];
    const rules = [{ selection: selectionOf('owner=old') }, { selection: selectionOf('owner=new') }];
    const evaluate = await openPlan(editOf('a', [handOver, addTeam], { ruleResults }), { rules });
    expect(evaluate(objectWith({ owner: 'old' })).result).toBe('planned');
    expect(evaluate(objectWith({ owner: 'old', tier: '1' }))).toMatchObject(skip('no-longer-matches'));
  });

  test("a narrowing keeps an object that stopped matching only because of the plan's own change", async () => {
    const evaluate = await openPlan(editOf('a'), {}, { narrowing: compileSelection(selectionOf('owner=old')) });
    const resultFor = (owner) => evaluate(objectWith({ owner }))?.result;
    expect(['old', 'new', 'other'].map(resultFor)).toEqual(['planned', 'unchanged', undefined]);
  });
});

test.for([
  ['changed', skip('changed-after-run')],
  ['failed', { result: 'planned' }],
])('finishing a run, for an object that was %s and has its old value now', async ([result, expected]) => {
  const { store } = temporaryStore();
  const evaluate = await openEvaluator(store, (await recordRun(store, [editOf('a')], { result })).file);
  expect(evaluate(objectWith({ owner: 'old' }))).toMatchObject(expected);
});

describe('an undo', () => {
  const undoHandOver = change('owner', 'new', 'old');
  const ownedBy = (manager) => objectWith({ owner: 'new' }, { managers: { [manager]: ['owner'] } });

  test.for([
    ['has the values of the run', 'changed', ownedBy(PLUGIN), { result: 'planned', changes: [undoHandOver] }],
    ['has its old value', 'changed', objectWith({ owner: 'old' }), { result: 'unchanged' }],
    ['has a third value', 'changed', objectWith({ owner: 'x' }), failure('value-drifted', { recorded: 'new' })],
    ['got the same value from Helm', 'changed', ownedBy('helm'), failure('same-value-set-again', { manager: 'helm' })],
    ['has merged field managers', 'changed', ownedBy('ancient-changes'), { result: 'planned' }],
    ['was patched just before a crash', null, ownedBy(PLUGIN), { result: 'planned' }],
    ['got the value from Helm after a crash', null, ownedBy('helm'), skip('not-changed-by-run', { manager: 'helm' })],
  ])('for an object that %s', async ([, result, object, expected]) => {
    const evaluate = await openUndo([editOf('a')], { result, selection: selectionOf('never-present') });
    expect(evaluate(object)).toMatchObject(expected);
  });

  test('leaves out an object that the run did not change', async () => {
    expect((await openUndo([editOf('a')], { result: 'failed' }))(ownedBy(PLUGIN))).toBeUndefined();
  });

  test.for([
    ['changed', { result: 'planned', changes: [change('note', null, 'x')] }],
    [null, skip('not-changed-by-run', { why: 'has only a part of the change' })],
  ])('for an object with only a part of the change, whose result is %s', async ([result, expected]) => {
    const evaluate = await openUndo([editOf('a', [handOver, change('note', 'x', null)])], { result });
    expect(evaluate(objectWith({ owner: 'old' }))).toMatchObject(expected);
  });

  test('fails if a later run has made the same change, until that run is undone', async () => {
    const { store } = temporaryStore();
    const { file } = await recordRun(store, [editOf('a')]);
    const { id } = (await recordRun(store, [editOf('a')])).header;
    const evaluate = async () => (await openEvaluator(store, file, { isUndo: true }))(ownedBy(PLUGIN));
    expect(await evaluate()).toMatchObject(failure('same-value-set-again', { by: 'later run', runId: id.slice(0, 8) }));
    await recordRun(store, [editOf('a', [undoHandOver])], { undo: true, undoes: [id] });
    expect((await evaluate()).result).toBe('planned');
  });

  test('fails if the object was restored and then got the same change again', async () => {
    const { store } = temporaryStore();
    const { file, header } = await recordRun(store, [editOf('a')]);
    await recordRun(store, [editOf('a', [undoHandOver])], { undo: true, undoes: [header.id] });
    const evaluate = await openEvaluator(store, file, { isUndo: true });
    expect(evaluate(ownedBy(PLUGIN))).toMatchObject(failure('same-value-set-again', { by: 'someone after an undo' }));
    expect(evaluate(objectWith({ owner: 'old' })).result).toBe('unchanged');
  });

  test('of several steps goes back to the value before the first', async () => {
    const { store } = temporaryStore();
    const { id } = (await recordRun(store, [editOf('a', [change('owner', 'old', 'between')])])).header;
    await recordRun(store, [editOf('a', [change('owner', 'between', 'new')])], { run: id });
    expect((await openEvaluator(store, id, { isUndo: true }))(ownedBy(PLUGIN)).changes).toEqual([undoHandOver]);
  });

  test('hands a key back to its applier, even if the value is restored already', async () => {
    const takes = [{ field: 'annotations', key: 'owner', manager: 'helm', apiVersion: 'v1' }];
    const evaluate = await openUndo([editOf('a', [handOver], { takes })]);
    expect(evaluate(ownedBy(PLUGIN))).toMatchObject({ result: 'planned', patchDetails: { handsBack: takes } });
    const restoredBy = (manager) => evaluate(objectWith({ owner: 'old' }, { managers: { [manager]: ['owner'] } }));
    expect(restoredBy(PLUGIN)).toMatchObject({ result: 'unchanged', patchDetails: { handsBack: takes } });
    expect(restoredBy('helm').patchDetails.handsBack).toBeUndefined();
  });

  test("reverses a controller's copy of the owner's change, but not the same value from someone else", async () => {
    const { store } = temporaryStore();
    const { id } = (await recordRun(store, [editOf('deployment')])).header;
    await recordRun(store, [editOf('a', [handOver], { controlledBy: 'uid-deployment' })], {
      run: id,
      result: 'unchanged',
    });
    const evaluate = await openEvaluator(store, id, { isUndo: true });
    const object = ownedBy('some-manager');
    object.metadata.ownerReferences = [{ uid: 'uid-deployment', controller: true }];
    expect(evaluate(object).result).toBe('unchanged');
    // The manager that wrote the owner reference is the controller.
    object.metadata.managedFields[0].fieldsV1['f:metadata']['f:ownerReferences'] = {};
    expect(evaluate(object)).toMatchObject({ result: 'planned', changes: [undoHandOver] });
  });

  const service = (type, port) => objectWith({}, { kind: 'Service', spec: { type, ports: [port] } });
  const nodePort = { port: 80, nodePort: 30080 };
  const cannotRestore = (why) =>
    failure('cannot-restore-field', { path: '.spec.ports[0].nodePort', oldValue: 30080, why });

  test.for([
    [
      'is as the run left it',
      service('ClusterIP', { port: 80 }),
      { result: 'planned', patchDetails: { extraPatchFields: [{ path: ['spec', 'ports'], value: [nodePort] }] } },
    ],
    ['has another value', service('ClusterIP', { port: 80, nodePort: 1 }), cannotRestore('field drifted')],
    ['is in a list that has changed', service('ClusterIP', { port: 81 }), cannotRestore('list drifted')],
    ['is all that is left to restore', service('NodePort', { port: 80 }), cannotRestore('edit is undone already')],
    ['is restored already', service('NodePort', nodePort), { result: 'unchanged' }],
  ])('for a field that the server changed, which %s', async ([, object, expected]) => {
    const changes = [change('type', 'NodePort', 'ClusterIP', 'spec')];
    const serverChanges = serverChangesBetween(
      service('NodePort', nodePort),
      changes,
      service('ClusterIP', { port: 80 }),
    );
    expect((await openUndo([editOf('a', changes)], { serverChanges }))(object)).toMatchObject(expected);
  });
});
