import { readFileSync } from 'node:fs';
import { parseLines } from '../../support/sandbox.js';

const MAX_STEPS = 16;
/** Enough patches for a kill to come first. */
const LIMIT = 16;
const BATCH_SIZE = 6;
/** One failed patch ends a step with --batch, so later steps go without it, in order to finish amid the faults. */
const LAST_STEP_WITH_BATCH = 5;

/** A user whose commands are killed, and who goes on as the summary or the history says. */
export class Operator {
  /** Each command that could write, with what it printed and journalled. */
  steps = [];
  #fleet;
  #dice;
  #isKilled;
  #betweenSteps;
  #teamHistory;

  constructor(fleet, dice, { isKilled, betweenSteps, teamHistory }) {
    this.#teamHistory = teamHistory;
    this.#fleet = fleet;
    this.#dice = dice;
    this.#isKilled = isKilled;
    this.#betweenSteps = betweenSteps;
  }

  edit(args) {
    const signals = this.#dice.pick('order', [
      ['SIGKILL', 'SIGINT'],
      ['SIGINT', 'SIGKILL'],
    ]);
    const kills = signals.map((signal) => ({ signal, counts: isPatchOfObject, within: 14 }));
    // This one may come during the search, before there is a journal.
    const early = { signal: this.#dice.pick('early', signals), counts: () => true, within: 8 };
    return this.#seeThrough('edit', args, kills.toSpliced(this.#dice.below('place', 3), 0, early));
  }

  async undo() {
    const [{ id }] = await this.history();
    const signal = this.#dice.pick('undo', ['SIGKILL', 'SIGINT']);
    return this.#seeThrough('undo', `--undo ${id}`, [{ signal, counts: isPatchOfObject, within: 10 }]);
  }

  async history() {
    return (await this.#fleet.records(this.#teamHistory ? '--history --contexts east,west' : '--history')).records;
  }

  async #seeThrough(phase, first, kills) {
    const killsLeft = this.#isKilled ? [...kills] : [];
    const firstWithBatch = phase === 'edit' ? 0 : this.#dice.below('batch', 2);
    let args = first;
    for (let index = 0; index < MAX_STEPS; index++) {
      const dice = this.#dice.for(phase, index);
      const isEarly = killsLeft.length > 0 || index < kills.length;
      const limit = dice.chance('limit', 0.5) ? ` --limit ${isEarly ? LIMIT : 3}` : '';
      const hasBatch = index % 2 === firstWithBatch && index <= LAST_STEP_WITH_BATCH;
      const batch = hasBatch ? ` --batch ${BATCH_SIZE}` : '';
      // The printed command repeats the --batch of the step before.
      const step = await this.#run(phase, args.replace(/ --batch[ =]\d+/, '') + limit + batch, dice, killsLeft[0]);
      // A step with --batch may stop before its kill is due, and then the next step gets that kill.
      if (step.killedBy) killsLeft.shift();
      if (isLast(step)) return;
      await this.#betweenSteps(step);
      const printed = /To finish: kubectl annotate-where (.*)/.exec(step.stderr)?.[1];
      if (phase === 'undo' && dice.chance('repeat', 0.5)) args = first;
      else if (printed) args = printed;
      else {
        const runs = await this.history();
        const hasBegun = runs.length > (phase === 'undo' ? 1 : 0);
        args = hasBegun ? `--apply-plan ${runs[0].id}` : first;
      }
    }
    throw new Error(`the ${phase} is not done after ${MAX_STEPS} steps`);
  }

  async #run(phase, args, dice, kill) {
    const journals = () => this.#fleet.journals().filter((file) => file.endsWith('.jsonl'));
    const earlier = journals();
    const { child, done } = this.#fleet.launch(`${args} --concurrency 4 -o jsonl`);
    let countdown = kill && 1 + dice.below('request', kill.within);
    const onRequest = (request) => {
      if (kill?.counts(request) && --countdown === 0) {
        setTimeout(() => child.kill(kill.signal), dice.below('delay', 20));
      }
    };
    const step = { number: this.steps.length + 1, phase, args, onRequest, records: [], journal: [] };
    this.steps.push(step);

    const { code, stdout, stderr } = await done;
    const file = journals().find((one) => !earlier.includes(one));
    const localJournal = file ? wholeLines(readFileSync(file, 'utf8')) : [];
    const journal = this.#teamHistory
      ? await this.#teamHistory.leaveMachine(localJournal[0]?.id)
      : localJournal.slice(1);
    return Object.assign(step, {
      code,
      stderr,
      killedBy: child.signalCode ?? (code === 130 ? 'SIGINT' : undefined),
      records: wholeLines(stdout),
      journal,
    });
  }
}

/** A kill before every cluster has its part of the journal needs the edit to be repeated, which would be another run. */
function isPatchOfObject({ isPatch, url }) {
  return isPatch && !/\/(secrets|leases)\//.test(url.pathname);
}

/** No further step is of use to objects that the rival has deleted, or whose edited key it has changed. */
function isLast({ code, killedBy, records, args, stderr }) {
  if (killedBy) return false;
  if (code === 1 && stderr.includes('error: none of the objects')) return true;
  const failures = records.filter(({ result }) => result === 'failed');
  if (code !== (failures.length > 0 ? 1 : 0)) throw new Error(`${args} exited ${code}:\n${stderr}`);
  if (records.some(({ reason }) => /^(beyond --limit|not reached)/.test(reason))) return false;
  return failures.every(({ reason }) => reason.includes('has drifted'));
}

/** A kill can cut off the last line. */
function wholeLines(text) {
  return parseLines(text.slice(0, text.lastIndexOf('\n') + 1));
}
