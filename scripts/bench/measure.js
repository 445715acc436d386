import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { startProcess } from '../lib/lifetime.js';

const TIME_PROGRAM = '/usr/bin/time';

/** Runs a shell command, and returns its wall time, its output and, where `time` is installed, its peak memory. */
export async function measureCommand(command, env) {
  const timeReportFile = path.join(env.HOME, 'time.txt');
  const shell = ['bash', '-o', 'pipefail', '-c', command];
  const isMac = process.platform === 'darwin';
  const [program, ...args] = existsSync(TIME_PROGRAM)
    ? [TIME_PROGRAM, isMac ? '-l' : '-v', '-o', timeReportFile, ...shell]
    : shell;

  const started = performance.now();
  const child = startProcess(program, args, { env, cwd: env.HOME, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  const seconds = (performance.now() - started) / 1000;
  if (status !== 0) throw new Error(`${command}\nexited with ${status}: ${stderr.slice(-1000)}`);

  const peak =
    existsSync(TIME_PROGRAM) &&
    /\d+/.exec(/.*maximum resident set size.*/i.exec(readFileSync(timeReportFile, 'utf8')))[0];
  return { seconds, stdout, megabytes: peak ? (Number(peak) * (isMac ? 1 : 1024)) / 1e6 : undefined };
}

/** Runs each benchmark `runs` times. They take turns, so that a change in the machine's speed affects all of them equally. */
export async function runBenchmarks(benchmarks, runs) {
  const samples = new Map(Object.keys(benchmarks).map((name) => [name, []]));
  for (let run = 0; run < runs; run++) {
    for (const [name, takeSample] of Object.entries(benchmarks)) samples.get(name).push(await takeSample());
  }
  return Object.fromEntries([...samples].map(([name, samplesOfBenchmark]) => [name, summarize(samplesOfBenchmark)]));
}

export function printTable(title, results, ratios = {}) {
  console.log(`\n${title}\n\n| | Seconds | Range | MB |\n|---|--:|--:|--:|`);
  const digits = Object.values(results).every(({ seconds }) => seconds < 2) ? 3 : 2;
  for (const [name, { seconds, fastest, slowest, megabytes }] of Object.entries(results)) {
    const range = `${fastest.toFixed(digits)}–${slowest.toFixed(digits)}`;
    console.log(`| ${name} | ${seconds.toFixed(digits)} | ${range} | ${megabytes || ''} |`);
  }
  console.log();
  for (const [name, ratio] of Object.entries(ratios)) console.log(`- ${name}: ${ratio.toFixed(2)}`);
}

export function expectCount(command, actual, expected) {
  if (actual !== expected) throw new Error(`${command}: expected ${expected} objects, but found ${actual}`);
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
