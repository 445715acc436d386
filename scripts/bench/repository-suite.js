import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { generateList, generateRepository } from './manifest-content.js';
import { expectCount, measureCommand, printTable, runBenchmarks } from './measure.js';

const KUBECTL = 'kubectl annotate --local --overwrite owner=new-team';
const EDIT = 'kubectl annotate-where --match owner --set owner=new-team --in-place';
const RENAME = "kubectl annotate-where --nested --match 'old.io/*' --rename 'old.io/*=new.io/*' --in-place";
const NEW_OWNER = /^ +"?owner"?: "?new-team/gm;

/**
 * Benchmarks on realistic manifests: a GitOps repository, and large Lists as `kubectl get` prints them.
 * @param {Record<string, string>} env
 * @param {number} runs
 */
export async function repositorySuite(env, runs) {
  /** @param {Map<string, string>} files @param {string} command @param {RegExp} expectedPattern @param {number} expectedCount */
  const benchmark = (files, command, expectedPattern, expectedCount) => async () => {
    const paths = [...files].map(([name, text]) => {
      const file = path.join(env.HOME, name);
      mkdirSync(path.dirname(file), { recursive: true });
      writeFileSync(file, text);
      return file;
    });
    const sample = await measureCommand(command, env);
    const output = command.includes('--in-place')
      ? paths.map((file) => readFileSync(file, 'utf8')).join('')
      : sample.stdout;
    expectCount(command, output.match(expectedPattern)?.length, expectedCount);
    return sample;
  };

  const { files, objects, oldKeys } = generateRepository();
  const repositoryFiles = new Map([...files].map(([name, text]) => [path.join('repository', name), text]));
  const repositoryResults = await runBenchmarks(
    {
      'kubectl annotate --local, all': benchmark(
        repositoryFiles,
        `${KUBECTL} -R -f repository -o yaml`,
        NEW_OWNER,
        objects,
      ),
      'plugin --in-place, all': benchmark(repositoryFiles, `${EDIT} -R -f repository`, NEW_OWNER, objects),
      'plugin, a query': benchmark(
        repositoryFiles,
        'kubectl annotate-where --match owner --local -R -f repository -o name',
        /app-\d+/g,
        objects,
      ),
      'plugin --nested, a rename in 2% of the files': benchmark(
        repositoryFiles,
        `${RENAME} -R -f repository`,
        /new\.io\/size/g,
        oldKeys,
      ),
    },
    runs,
  );
  const [kubectl, inPlace, , nested] = Object.values(repositoryResults).map(({ seconds }) => seconds);
  const megabytes = Math.round([...files.values()].join('').length / 1e6);
  printTable(`A repository of ${files.size} files, ${objects} objects and ${megabytes} MB`, repositoryResults, {
    'kubectl ÷ plugin --in-place': kubectl / inPlace,
    'kubectl ÷ plugin --nested': kubectl / nested,
  });

  for (const format of /** @type {const} */ (['yaml', 'json'])) {
    const { text, objects: items } = generateList(format);
    const name = `list.${format}`;
    /** @param {string} command */
    const listBenchmark = (command) => benchmark(new Map([[name, text]]), `${command} -f ${name}`, NEW_OWNER, items);
    const benchmarks = {
      'kubectl annotate --local, all': listBenchmark(`${KUBECTL} -o ${format}`),
      'plugin --in-place, all': listBenchmark(EDIT),
      'plugin --in-place --nested, all': listBenchmark(`${EDIT} --nested`),
    };
    printTable(
      `One List of ${items} Deployments in 15 MB of ${format.toUpperCase()}`,
      await runBenchmarks(benchmarks, runs),
    );
  }
}
