import { setTimeout as sleep } from 'node:timers/promises';

const FAULT_SHARE = 0.25;
/** How often the rival changes a request's object before it and after it, and any other object. */
const RIVAL_SHARES = { before: 0.15, after: 0.08, elsewhere: 0.05 };
/** Long enough to outlive a step that is killed. */
const LATEST_LANDING_MS = 1200;

/** `pass` takes the request to the server, and returns the reply. */
const faultsOfAnyRequest = {
  429: (request) => request.refuse(429),
  500: (request) => request.refuse(500),
  503: (request) => request.refuse(503),
  'reset before': (request) => request.reset(),
  'reset after': (request, pass) => pass().then(request.reset),
  'cut off': (request, pass) => pass().then(request.cutOff),
};
const faultsOfPatches = {
  ...faultsOfAnyRequest,
  409: (request) => request.refuse(409, { reason: 'Conflict' }),
  '500 after': (request, pass) => pass().then(() => request.refuse(500)),
  async 'reset after, and overwritten'(request, pass, dice, rival) {
    const { status } = await pass();
    if (status === 200 && request.name.startsWith('item-')) {
      const plannedOwner = request.body.metadata.annotations.owner;
      await rival.overwrite(request.name, dice.chance('planned owner', 0.5) ? plannedOwner : undefined);
    }
    request.reset();
  },
  late(request, pass, dice) {
    request.send({ status: 504, body: 'upstream request timeout' });
    return sleep(dice.below('delay', LATEST_LANDING_MS)).then(pass);
  },
};

/** Puts a proxy before a cluster that injects faults, lets the rival in around requests, and tells the running step. */
export async function startFaults(
  cluster,
  { dice: clusterDice, rival, currentStep, tamper, rivalShares = RIVAL_SHARES },
) {
  const injected = [];
  const senders = new Map();
  const lostReplies = new Map();
  const handlings = [];
  const lastFault = new Map();

  function noteRead(name, step, { status, body }) {
    const version = status === 200 ? Number(JSON.parse(body).metadata.resourceVersion) : Infinity;
    for (const lost of lostReplies.values()) {
      if (lost.name === name && lost.step === step) lost.nextVersionRead ??= version;
    }
  }

  async function handle(request) {
    const { method, name, attempt, isPatch } = request;
    const dice = clusterDice.for(method, name, attempt);
    const step = currentStep();
    const isOfObject = name.startsWith('item-');
    const letRivalIn = (when, victim) =>
      dice.chance(when, rivalShares[when]) && rival.act(dice.for(when), step.phase, victim);

    async function pass({ isReplyLost }) {
      const reply = await request.forward();
      if (isPatch && reply.status === 200) {
        const { resourceVersion } = JSON.parse(reply.body).metadata;
        if (!senders.has(resourceVersion)) senders.set(resourceVersion, step);
        if (isReplyLost) lostReplies.set(resourceVersion, { name, step });
      }
      if (method === 'GET' && isOfObject && !isReplyLost) noteRead(name, step, reply);
      if (isOfObject) await letRivalIn('after', name);
      return reply;
    }

    step.onRequest(request);
    tamper?.(request);
    await letRivalIn('elsewhere');
    if (isOfObject) await letRivalIn('before', name);
    // A list that used up its tries would leave objects out of the run, so a read never fails twice in a row.
    const isSpared = !isPatch && lastFault.get(name) === attempt - 1;
    if (isSpared || !dice.chance('fault', FAULT_SHARE)) return request.send(await pass({ isReplyLost: false }));

    if (!isPatch) lastFault.set(name, attempt);
    const [kind, inject] = dice.pick('kind', Object.entries(isPatch ? faultsOfPatches : faultsOfAnyRequest));
    injected.push(kind);
    await inject(request, () => pass({ isReplyLost: true }), dice, rival);
  }

  const proxy = await cluster.proxy((request) => {
    handlings.push(handle(request));
    return handlings.at(-1);
  });
  return {
    injected,
    /** The step whose patch made each resourceVersion. */
    senders,
    /** By resourceVersion, the patches that landed and whose reply was lost, with the version that their step read next. */
    lostReplies,
    conflicts: proxy.conflicts,
    /** Waits for the patches that are still on their way. */
    drain: () => Promise.all(handlings),
  };
}
