import { Advisor } from '../advice/advisor.ts';
import { writeAll } from '../apply/write-all.ts';
import { printsObjects } from '../cli/options.ts';
import { Client } from '../cluster/client.ts';
import { resolveConnection } from '../cluster/connection.ts';
import type { View } from '../cluster/objects.ts';
import type { Outcome } from '../model/change.ts';
import type { Origin } from '../records/format.ts';
import { checkJournalFile, Journal } from '../records/journal.ts';
import { counted, shellWord } from '../wording.ts';
import { type Context, type Job, plannedIn, type Survey } from './job.ts';
import { searchCluster } from './search-cluster.ts';

export interface ClusterContext extends Context {
  /** Connects on first use, so that input files are checked before the kubeconfig. */
  connect: () => Client;
  /** What the output needs of each object. */
  view: View;
  advisor: Advisor;
}

export interface ClusterSurvey extends Survey {
  origin: Pick<Origin, 'selection' | 'undo'>;
}

export async function prepare(context: Context): Promise<Job> {
  const { options, terminal } = context;
  if (options.mode === 'write' && options.journal?.file) checkJournalFile(options.journal.file);
  if (options.planFile) (await import('../records/plan.ts')).checkPlanFile(options.planFile);

  let client: Client | undefined;
  const connect = () => (client ??= createClient(context));
  const whole = printsObjects(options);
  const view = {
    whole,
    table: options.output === 'wide',
    parse: whole ? (await import('../output/objects.ts')).parseExactly : undefined,
  };
  const advisor = new Advisor();

  const search = options.replay ? (await import('./search-record.ts')).searchRecord : searchCluster;
  const survey = await search({ ...context, connect, view, advisor });
  for (const warning of await advisor.warnings(connect(), plannedIn(survey.matches))) terminal.warn(warning);
  return jobFor(survey, connect(), context);
}

function createClient({ options, terminal, signal }: Context): Client {
  const events = {
    warn: (message: string) => terminal.warn({ message }),
    log: terminal.verbose ? (line: string) => terminal.note(line) : undefined,
    withTerminal: terminal.lend.bind(terminal),
  };
  return new Client(resolveConnection(options.connection), events, signal);
}

function jobFor(survey: ClusterSurvey, { connection }: Client, { options, terminal, signal }: Context): Job {
  const origin = { server: connection.server, context: connection.context, ...survey.origin };
  const planned = plannedIn(survey.matches);
  const command = (flag: string, file: string) =>
    ['kubectl annotate-where', flag, shellWord(file), ...options.followUpFlags].join(' ');
  let journal: Journal | undefined;

  function send(dryRun: boolean): AsyncIterable<Outcome> {
    let done = 0;
    terminal.startProgress(() => `${dryRun ? 'Checked' : 'Patched'} ${done} of ${planned.length}`);
    signal.addEventListener('abort', () =>
      terminal.note('Waiting for the patches in flight. Signal again to quit at once.'),
    );
    return writeAll(survey.matches, {
      ...options,
      dryRun,
      keepObject: printsObjects(options),
      journal,
      signal,
      onWritten: () => done++,
    });
  }

  async function finishPlan(file: string, outcomes: Outcome[]): Promise<string[]> {
    if (signal.aborted) return ['No plan was saved.'];
    const kept = plannedIn(outcomes);
    await (await import('../records/plan.ts')).savePlan(file, origin, kept);
    const partial = outcomes.some(({ result }) => result === 'failed') ? ', without those that would fail' : '';
    return [
      `Saved a plan for ${counted(kept.length, 'object')}${partial}.`,
      `To apply it: ${command('--apply-plan', file)}`,
    ];
  }

  function finishJournal({ file }: Journal, outcomes: Outcome[]): string[] {
    const attempted = outcomes.filter((_, index) => survey.matches[index]?.result === 'planned');
    const unfinished = attempted.some(({ result }) => result === 'failed' || (result === 'skipped' && signal.aborted));
    const changed = attempted.some(({ result, uncertain }) => result === 'changed' || uncertain);
    return [
      ...(unfinished ? [`To finish: ${command('--apply-plan', file)}`] : []),
      ...(changed ? [`To undo: ${command('--undo', file)}`] : []),
    ];
  }

  return {
    ...survey,
    destination: connection.context ? `context "${connection.context}" (${connection.server})` : connection.server,
    preview: () => (options.serverDryRun ? send(true) : survey.matches),
    write() {
      // A script that names its journal will look for it, even if there was nothing to change.
      if (options.journal && (planned.length > 0 || options.journal.file)) {
        journal = new Journal(origin, planned, options.journal.file, (notice) => terminal.warn(notice));
      }
      return send(false);
    },
    async finish(outcomes) {
      if (options.planFile) return finishPlan(options.planFile, outcomes);
      journal?.close();
      return journal ? finishJournal(journal, outcomes) : [];
    },
  };
}
