import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTerminal } from '../../scripts/lib/pseudo-terminal.js';
import { createWorkspace } from '../../scripts/lib/workspace.js';

/** A folder with its own environment, and the processes that a test runs in it. */
export function createSandbox(plane, namespace) {
  const folder = mkdtempSync(path.join(tmpdir(), 'sandbox-'));
  const env = createWorkspace(folder, plane, namespace);
  const children = [];
  const plugin = plane ? ['kubectl', 'annotate-where'] : ['kubectl-annotate_where'];
  const pathOf = (name) => path.resolve(folder, name);

  /** `input: null` leaves standard input open. */
  function start([program, ...args], { input = '', env: extra, cwd = folder } = {}) {
    const child = spawn(program, args, { cwd, env: { ...env, ...extra } });
    children.push(child);
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (chunk) => {
        output[name] += chunk;
      });
    }
    child.stdin.on('error', () => {});
    if (input !== null) child.stdin.end(input);
    const done = once(child, 'close').then(([code]) => ({ code, ...output }));
    return { child, output, done };
  }

  const words = (args) => (typeof args === 'string' ? args.split(' ').filter(Boolean) : args);
  const run = (args, options) => start([...plugin, ...words(args)], options).done;

  return {
    folder,
    env,
    path: pathOf,
    /** Runs the plugin, through kubectl where there is one. A string is split at spaces. */
    run,
    launch: (args, options) => start([...plugin, ...words(args)], options),
    exec: (command, options) => start(words(command), options).done,
    start,
    shell: (command, options) => start(['bash', '-o', 'pipefail', '-c', command], options).done,
    terminal: (command, extra) =>
      start(onTerminal(`stty cols 120 rows 40; exec ${command}`).flat(), {
        input: null,
        env: { TERM: 'xterm', ...extra },
      }),
    /** Runs the plugin with `-o jsonl`. `results` maps names to results. */
    async records(args, options) {
      const outcome = await run([...words(args), '-o', 'jsonl'], options);
      const records = parseLines(outcome.stdout);
      return { ...outcome, records, results: Object.fromEntries(records.map(({ name, result }) => [name, result])) };
    },
    write(name, content, mode) {
      mkdirSync(path.dirname(pathOf(name)), { recursive: true });
      writeFileSync(
        pathOf(name),
        typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
        { mode },
      );
      return pathOf(name);
    },
    read: (name) => readFileSync(pathOf(name), 'utf8'),
    journals() {
      const history = path.join(env.XDG_STATE_HOME, 'kubectl-annotate-where');
      return existsSync(history) ? readdirSync(history).map((name) => path.join(history, name)) : [];
    },
    close() {
      for (const child of children) child.kill('SIGKILL');
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

export function parseLines(text) {
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
