import { rmSync } from 'node:fs';
import { isCandidate } from '../apply/write.ts';
import type { Connection } from '../cluster/connection.ts';
import type { Outcome } from '../model/change.ts';
import { headerFor, type Origin } from '../records/format.ts';
import { markGap } from '../records/history.ts';
import { Journal } from '../records/journal.ts';
import { lockRun } from '../records/run-lock.ts';
import { counted, shellWord } from '../wording.ts';
import type { ClusterSurvey } from './cluster-job.ts';
import { type Context, plannedIn } from './job.ts';

/** The plan or journal of one run, and the commands that it makes possible. */
export class RunRecords {
  readonly #survey: ClusterSurvey;
  readonly #context: Context;
  readonly #origin: Origin;
  #journal?: Journal;
  #gap?: string;

  constructor(survey: ClusterSurvey, { server, context: contextName }: Connection, context: Context) {
    this.#survey = survey;
    this.#context = context;
    this.#origin = { server, context: contextName, ...survey.origin };
  }

  async savePlan(file: string, outcomes: Outcome[]): Promise<string[]> {
    if (this.#context.signal.aborted) return ['No plan was saved.'];
    const planned = plannedIn(outcomes);
    const { savePlan } = await import('../records/plan.ts');
    await savePlan(file, this.#origin, planned);
    const isPartial = this.#survey.problems.length > 0 || outcomes.some(({ result }) => result === 'failed');
    return [
      `Saved a plan for ${counted(planned.length, 'object')}${isPartial ? ', without what failed above' : ''}.`,
      `To apply it: ${this.#command('--apply-plan', file)}`,
    ];
  }

  async openJournal(): Promise<Journal | undefined> {
    const { options, terminal } = this.#context;
    const work = this.#survey.matches.filter((match) => this.#isWork(match));
    const header = headerFor('journal', { ...this.#origin, fieldManager: options.fieldManager }, work);
    const warn = terminal.warn.bind(terminal);
    // A script that names its journal will look for it, even if there was nothing to change.
    if (options.journal && (work.length > 0 || options.journal.file)) {
      // A later step holds its run already.
      if (!header.run) await lockRun(header.id);
      this.#journal = new Journal(header, work, options.journal.file, warn);
    } else if (work.length > 0) {
      this.#gap = markGap(header, warn);
    }
    return this.#journal;
  }

  closeJournal(outcomes: Outcome[]): string[] {
    const { matches, problems, finishes } = this.#survey;
    const changed = outcomes.some(({ result, effect }) => result === 'changed' || effect);
    if (this.#gap && !changed) rmSync(this.#gap, { force: true });
    if (!this.#journal) return [];

    this.#journal.close();
    const { file } = this.#journal;
    const isLeft = ({ result }: Outcome) =>
      result === 'failed' || (result === 'skipped' && this.#context.signal.aborted);
    const unfinished = outcomes.some((outcome, index) => this.#isWork(matches[index] as Outcome) && isLeft(outcome));
    return [
      unfinished && `To finish: ${this.#command('--apply-plan', file)}`,
      unfinished && problems.length > 0 && 'That leaves out what could not be listed.',
      changed && `To undo: ${this.#command('--undo', file)}`,
      changed && finishes !== undefined && `And for the earlier part: ${this.#command('--undo', finishes)}`,
    ].filter((line) => line !== false);
  }

  /** A replay's changes are known even for an object that could not be read. One that has drifted cannot be finished. */
  #isWork(match: Outcome): boolean {
    return match.result === 'planned' || (match.result === 'failed' && !isCandidate(match));
  }

  #command(flag: string, file: string): string {
    return ['kubectl annotate-where', flag, shellWord(file), ...this.#context.options.followUpFlags].join(' ');
  }
}
