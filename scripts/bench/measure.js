import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { start } from '../lib/lifetime.js';

const TIME = '/usr/bin/time';

/** Runs a shell command, and returns its wall time, its output and, where `time` is installed, its peak memory. */
export async function measure(command, env) {
  const report = path.join(env.HOME, 'time.txt');
  const shell = ['bash', '-o', 'pipefail', '-c', command];
  const isMac = process.platform === 'darwin';
  const [program, ...args] = existsSync(TIME) ? [TIME, isMac ? '-l' : '-v', '-o', report, ...shell] : shell;

  const started = performance.now();
  const child = start(program, args, { env, cwd: env.HOME, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  const seconds = (performance.now() - started) / 1000;
  if (status !== 0) throw new Error(`${command}\nexited with ${status}: ${stderr.slice(-1000)}`);

  const peak = existsSync(TIME) && /\d+/.exec(/.*maximum resident set size.*/i.exec(readFileSync(report, 'utf8')))[0];
  return { seconds, stdout, megabytes: peak ? (Number(peak) * (isMac ? 1 : 1024)) / 1e6 : undefined };
}

/** Takes the rows in turns, so that a drift in the machine's speed touches them all alike. */
export async function compare(rows, runs) {
  const samples = new Map(Object.keys(rows).map((name) => [name, []]));
  for (let run = 0; run < runs; run++) {
    for (const [name, takeSample] of Object.entries(rows)) samples.get(name).push(await takeSample());
  }
  return Object.fromEntries([...samples].map(([name, taken]) => [name, summarize(taken)]));
}

export function printTable(title, results, ratios = {}) {
  console.log(`\n${title}\n\n| | Seconds | Range | MB |\n|---|--:|--:|--:|`);
  for (const [name, { seconds, fastest, slowest, megabytes }] of Object.entries(results)) {
    console.log(
      `| ${name} | ${seconds.toFixed(2)} | ${fastest.toFixed(2)}–${slowest.toFixed(2)} | ${megabytes || ''} |`,
    );
  }
  console.log();
  for (const [name, ratio] of Object.entries(ratios)) console.log(`- ${name}: ${ratio.toFixed(2)}`);
}

export function expectCount(what, actual, expected) {
  if (actual !== expected) throw new Error(`${what}: expected ${expected} objects, but found ${actual}`);
}

function summarize(samples) {
  const times = samples.map(({ seconds }) => seconds).sort((a, b) => a - b);
  const middle = (times.length - 1) / 2;
  return {
    seconds: (times[Math.floor(middle)] + times[Math.ceil(middle)]) / 2,
    fastest: times[0],
    slowest: times.at(-1),
    megabytes: Math.round(Math.max(...samples.map(({ megabytes }) => megabytes ?? 0))),
  };
}
