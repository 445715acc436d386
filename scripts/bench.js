import { cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { buildsSuite } from './bench/builds-suite.js';
import { clusterSuites } from './bench/cluster-suites.js';
import { fleetSuite } from './bench/fleet-suite.js';
import { manifestSuite } from './bench/manifest-suite.js';
import { smallSuite } from './bench/small-suite.js';
import { findBinaries } from './lib/binaries.js';
import { runScript } from './lib/lifetime.js';
import { installAndBuild } from './lib/setup.js';

const defaultSizes = {
  objects: 10_000,
  matches: 1000,
  bytes: 4096,
  rtt: 30,
  scale: 10,
  manifests: 5000,
  overlays: 100,
  runs: 3,
};
const suites = {
  ...clusterSuites,
  small: smallSuite,
  fleet: fleetSuite,
  manifests: manifestSuite,
  builds: buildsSuite,
};

await runScript(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: Object.fromEntries(Object.keys(defaultSizes).map((name) => [name, { type: 'string' }])),
  });
  const sizes = { ...defaultSizes };
  for (const [name, value] of Object.entries(values)) {
    if (!/^[1-9]\d*$/.test(value)) throw new Error(`--${name} must be a whole number greater than 0`);
    sizes[name] = Number(value);
  }
  if (sizes.matches > sizes.objects) throw new Error('--matches cannot be greater than --objects');
  const unknownSuite = positionals.find((name) => !Object.hasOwn(suites, name));
  if (unknownSuite)
    throw new Error(`there is no suite "${unknownSuite}"; use any of: ${Object.keys(suites).join(', ')}`);

  await installAndBuild();
  const binaries = await findBinaries();
  console.log(
    `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
  );
  console.log(
    `Each time is the median of ${sizes.runs} runs, with the range. Memory is the peak of the largest process.`,
  );
  for (const name of positionals.length > 0 ? positionals : Object.keys(suites)) await suites[name](sizes, binaries);
});
