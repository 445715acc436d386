import { Advisor } from '../advice/advisor.ts';
import { writeAll } from '../apply/write-all.ts';
import { printsObjects } from '../cli/options.ts';
import { Client } from '../cluster/client.ts';
import { resolveConnection } from '../cluster/connection.ts';
import type { View } from '../cluster/objects.ts';
import type { Outcome } from '../model/change.ts';
import type { Origin } from '../records/format.ts';
import { checkJournalFile, type Journal } from '../records/journal.ts';
import { type Context, type Job, plannedIn, type Survey } from './job.ts';
import { RunRecords } from './run-records.ts';
import { searchCluster } from './search-cluster.ts';

export interface ClusterContext extends Context {
  /** Connects on first use, so that input files are checked before the kubeconfig. */
  connect: () => Client;
  /** What the output needs of each object. */
  view: View;
  advisor: Advisor;
}

export interface ClusterSurvey extends Survey {
  origin: Pick<Origin, 'selection' | 'undo' | 'run'>;
  /** The journal of an earlier run that this one completes. */
  finishes?: string;
}

export async function prepare(context: Context): Promise<Job> {
  const { options, terminal } = context;
  if (options.mode === 'write' && options.journal?.file) checkJournalFile(options.journal.file);
  if (options.planFile) await (await import('../records/plan.ts')).checkPlanFile(options.planFile);

  let client: Client | undefined;
  const connect = () => (client ??= createClient(context));
  const whole = printsObjects(options);
  const view = {
    whole,
    table: options.output === 'wide',
    parse: whole ? (await import('../output/objects.ts')).parseExactly : undefined,
  };
  const advisor = new Advisor(options.fieldManager);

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
  const connection = resolveConnection(options.connection);
  if (options.connection.user.token && connection.user.tokenFile) {
    terminal.warn({ message: "as in kubectl, the kubeconfig's tokenFile is used in place of --token" });
  }
  return new Client(connection, events, signal);
}

function jobFor(survey: ClusterSurvey, { connection }: Client, context: Context): Job {
  const { options, terminal, signal } = context;
  const records = new RunRecords(survey, connection, context);

  function send(dryRun: boolean, journal?: Journal): AsyncIterable<Outcome> {
    const total = plannedIn(survey.matches).length;
    let done = 0;
    terminal.startProgress(() => `${dryRun ? 'Checked' : 'Patched'} ${done} of ${total}`);
    signal.addEventListener('abort', () => {
      terminal.note(
        `Waiting for the patches in flight. Signal again to quit at once.${journal ? ` The journal is ${journal.file}` : ''}`,
      );
    });
    return writeAll(survey.matches, {
      ...options,
      dryRun,
      keepObject: printsObjects(options),
      journal,
      signal,
      onWritten: () => done++,
    });
  }

  return {
    ...survey,
    destination: connection.context ? `context "${connection.context}" (${connection.server})` : connection.server,
    preview: () => (options.serverDryRun ? send(true) : survey.matches),
    async *write() {
      yield* send(false, await records.openJournal());
    },
    finish: async (outcomes) =>
      options.planFile ? records.savePlan(options.planFile, outcomes) : records.closeJournal(outcomes),
  };
}
