import path from 'node:path';

const folders = JSON.parse(process.env.TEST_ORACLES ?? '{}');

/** Puts the programs of conda-forge packages on a sandbox's PATH, or skips the test. */
export function useOracles({ env }, skip, ...packages) {
  for (const name of packages) {
    if (!folders[name]) skip(`there is no ${name}`);
    env.PATH = [folders[name], env.PATH].join(path.delimiter);
  }
}
