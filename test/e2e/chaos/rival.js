const OBJECTS = 20;

/**
 * Someone else, who creates a cluster's objects and goes on changing them. Each change moves the annotation `rival`,
 * by which a watch tells it from the plugin's. It puts an old owner back only once the plugin has printed the change,
 * since after a lost reply that looks like a patch that did not land.
 */
export async function startRival(cluster, dice, edit) {
  const names = Array.from({ length: OBJECTS }, (_, index) => `item-${index}`);
  const firstValues = new Map();
  const acts = [];
  let serial = 0;
  let queue = Promise.resolve();

  const newOwner = () => `red-${serial++}`;
  const change = (name, annotations) => cluster.meddle(name, { annotations: { ...annotations, rival: `${serial++}` } });
  function create(name, mark) {
    const wave = dice.chance(name, 0.85) ? 'now' : 'later';
    firstValues.set(name, { owner: newOwner(), pager: 'on-call', wave, rival: mark });
    return cluster.seed({ [name]: firstValues.get(name) });
  }
  function giveOwner(name, owner) {
    firstValues.delete(name);
    return change(name, { owner });
  }
  function inTurn(move, write) {
    queue = queue.then(write).then(() => acts.push(move));
    return queue;
  }
  const moves = {
    'edited key': (name) => giveOwner(name, newOwner()),
    'same edit': (name, phase) =>
      giveOwner(
        name,
        phase === 'edit' && firstValues.has(name) ? edit.writes(firstValues.get(name)).owner : newOwner(),
      ),
    deselect: (name) => change(name, { wave: 'later' }),
    select: (name) => change(name, { wave: 'now' }),
    'other key': (name) => change(name, { note: `note-${serial}` }),
    recreate: (name) => cluster.remove(name).then(() => create(name, 'recreated')),
  };

  await Promise.all(names.map((name) => create(name)));
  return {
    acts,
    /** Changes the object that is named, or else any. */
    act(dice, phase, name = dice.pick('victim', names)) {
      const move = dice.pick('move', Object.keys(moves));
      return inTurn(move, () => moves[move](name, phase));
    },
    /** Overwrites the owner. With `finalOwner` it then sets that one, so that the value is now the rival's own. */
    overwrite: (name, finalOwner) =>
      inTurn('overwrite', async () => {
        await giveOwner(name, newOwner());
        if (finalOwner) await giveOwner(name, finalOwner);
      }),
    revert: ({ name, changes }) =>
      inTurn('revert', () => giveOwner(name, changes.find(({ key }) => key === 'owner').from)),
  };
}
