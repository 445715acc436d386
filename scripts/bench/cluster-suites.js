import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { startBenchCluster } from './bench-cluster.js';
import { measureCommand, printTable, runBenchmarks } from './measure.js';

/** The "floor" is a minimal Node script that does the same job. It shows the lowest possible time. */
const FLOOR_SCRIPT = fileURLToPath(new URL('floor.js', import.meta.url));

export const kubectlQuery = (type, owner) =>
  `kubectl get ${type} -o jsonpath="{range .items[?(@.metadata.annotations.owner == '${owner}')]}{.metadata.name}{'\\n'}{end}"`;
const floorQuery = (owner) => `node '${FLOOR_SCRIPT}' ${owner}`;
const floorEdit = (from, to) => `${floorQuery(from)} ${to}`;
const pluginQuery = (owner) => `kubectl annotate-where cm --match owner=${owner}`;
export const pluginEdit = (type) => (from, to) =>
  `kubectl annotate-where ${type} --match owner=${from} --set owner=${to}`;
const editWithJq = (from, to) =>
  `kubectl get cm -o json | jq '.items |= map(select(.metadata.annotations.owner == "${from}"))' | kubectl annotate --overwrite -f - owner=${to}`;
const editWithXargs = (from, to) =>
  `${kubectlQuery('cm', from)} | xargs -P8 -n125 sh -c 'kubectl annotate --overwrite cm "$@" owner=${to}' sh`;

export const clusterSuites = {
  async pipelines(sizes, binaries) {
    const cluster = await startBenchCluster(binaries, 'configmaps', sizes);
    await cluster.addObjects(sizes.objects, sizes.matches);
    for (const [network, env] of [
      ['loopback', cluster.loopbackEnv],
      [`${sizes.rtt} ms round trip`, cluster.delayedEnv],
    ]) {
      const results = await runBenchmarks(
        {
          'query: kubectl jsonpath': cluster.queryBenchmark((owner) => kubectlQuery('cm', owner), env),
          'query: floor': cluster.queryBenchmark(floorQuery, env),
          'query: plugin': cluster.queryBenchmark(pluginQuery, env),
          'edit: jq pipeline': cluster.editBenchmark(editWithJq, env),
          'edit: xargs pipeline': cluster.editBenchmark(editWithXargs, env),
          'edit: floor': cluster.editBenchmark(floorEdit, env),
          'edit: plugin': cluster.editBenchmark(pluginEdit('cm'), env),
        },
        sizes.runs,
      );
      const secondsOf = (row) => results[row].seconds;
      printTable(`${sizes.matches} of ${sizes.objects} ConfigMaps of ${sizes.bytes} bytes, ${network}`, results, {
        'query, kubectl ÷ plugin': secondsOf('query: kubectl jsonpath') / secondsOf('query: plugin'),
        'edit, best pipeline ÷ plugin':
          Math.min(secondsOf('edit: jq pipeline'), secondsOf('edit: xargs pipeline')) / secondsOf('edit: plugin'),
        'edit, plugin ÷ floor': secondsOf('edit: plugin') / secondsOf('edit: floor'),
      });
    }
    await cluster.stop();
  },

  async scale(sizes, binaries) {
    const { objects, matches, scale, runs } = sizes;
    const cluster = await startBenchCluster(binaries, 'configmaps', sizes);
    const benchmarksAtScale = (factor) => {
      const size = `${matches * factor} of ${objects * factor}`;
      return {
        [`query: plugin, ${size}`]: cluster.queryBenchmark(pluginQuery, cluster.loopbackEnv),
        [`edit: plugin, ${size}`]: cluster.editBenchmark(pluginEdit('cm'), cluster.loopbackEnv),
        [`query: floor, ${size}`]: cluster.queryBenchmark(floorQuery, cluster.loopbackEnv),
        [`edit: floor, ${size}`]: cluster.editBenchmark(floorEdit, cluster.loopbackEnv),
      };
    };
    await cluster.addObjects(objects, matches);
    const small = await runBenchmarks(benchmarksAtScale(1), runs);
    await cluster.addObjects(objects * (scale - 1), matches * (scale - 1));
    const large = await runBenchmarks(benchmarksAtScale(scale), runs);
    const growth = (row) => Object.values(large)[row].seconds / Object.values(small)[row].seconds;
    printTable(
      `${scale} times as many ConfigMaps, loopback`,
      { ...small, ...large },
      {
        'growth of the query': growth(0),
        'growth of the edit': growth(1),
        "growth of the floor's query": growth(2),
        "growth of the floor's edit": growth(3),
      },
    );
    await cluster.stop();
  },

  async plans(sizes, binaries) {
    const { objects, runs } = sizes;
    for (const matches of [sizes.matches, objects]) {
      const cluster = await startBenchCluster(binaries, 'configmaps', sizes);
      await cluster.addObjects(objects, matches);
      const savePlan = (from, to) => `${pluginEdit('cm')(from, to)} --save-plan bench.plan`;
      const results = await runBenchmarks(
        {
          edit: cluster.editBenchmark(pluginEdit('cm'), cluster.loopbackEnv),
          '--apply-plan': cluster.editBenchmark(
            () => 'kubectl annotate-where --apply-plan bench.plan',
            cluster.loopbackEnv,
            savePlan,
          ),
          '--undo': cluster.undoBenchmark('kubectl annotate-where --undo last', cluster.loopbackEnv),
        },
        runs,
      );
      printTable(`A plan for ${matches} of ${objects} ConfigMaps, loopback`, results, {
        '--apply-plan ÷ edit': results['--apply-plan'].seconds / results.edit.seconds,
        '--undo ÷ edit': results['--undo'].seconds / results.edit.seconds,
      });
      await cluster.stop();
    }
  },

  async history(sizes, binaries) {
    const { objects, runs } = sizes;
    const cluster = await startBenchCluster(binaries, 'configmaps', sizes);
    await cluster.addObjects(objects, objects);
    const editWithHistory = (from, to) => `${pluginEdit('cm')(from, to)} --history-namespace default`;
    const results = await runBenchmarks(
      {
        edit: cluster.editBenchmark(pluginEdit('cm'), cluster.loopbackEnv),
        '--history-namespace': cluster.editBenchmark(editWithHistory, cluster.loopbackEnv),
      },
      runs,
    );
    printTable(`Editing ${objects} ConfigMaps, with the journal in the cluster too, loopback`, results, {
      '--history-namespace ÷ edit': results['--history-namespace'].seconds / results.edit.seconds,
    });
    await cluster.stop();
  },

  async rules(sizes, binaries) {
    const cluster = await startBenchCluster(binaries, 'configmaps', sizes);
    await cluster.addObjects(sizes.objects, sizes.matches);
    /** The only rule or row that matches is the last in the file, so every object is first compared with all the others. */
    const commandWithFile = (name, count, render) => (from, to) => {
      const unmatchedPairs = Array.from({ length: count - 1 }, (_, index) => [`idle-${index}`, `new-${index}`]);
      writeFileSync(path.join(cluster.loopbackEnv.HOME, name), render([...unmatchedPairs, [from, to]]));
      return `kubectl annotate-where cm --${path.parse(name).name} ${name}`;
    };
    const rules = commandWithFile('rules.yaml', 200, (pairs) =>
      ['rules:', ...pairs.map(([from, to]) => `- {match: owner=${from}, set: owner=${to}}`)].join('\n'),
    );
    const table = commandWithFile('table.csv', 100_000, (pairs) => ['match owner,owner', ...pairs].join('\n'));
    // In an empty namespace, a run with the file takes longer than a run with one rule only because it reads the file.
    // The ratios below subtract that difference.
    const inEmptyNamespace = (command) => () => measureCommand(`${command('a', 'b')} -n default`, cluster.loopbackEnv);

    const results = await runBenchmarks(
      {
        'one rule': cluster.editBenchmark(pluginEdit('cm'), cluster.loopbackEnv),
        '200 rules': cluster.editBenchmark(rules, cluster.loopbackEnv),
        '100,000 rows': cluster.editBenchmark(table, cluster.loopbackEnv),
        'one rule, no objects': inEmptyNamespace(pluginEdit('cm')),
        '200 rules, no objects': inEmptyNamespace(rules),
        '100,000 rows, no objects': inEmptyNamespace(table),
      },
      sizes.runs,
    );
    const secondsOf = (row) => results[row].seconds;
    const ratio = (row) =>
      (secondsOf(row) - secondsOf(`${row}, no objects`) + secondsOf('one rule, no objects')) / secondsOf('one rule');
    printTable(`The same edit of ${sizes.matches} of ${sizes.objects} ConfigMaps, loopback`, results, {
      '200 rules ÷ one rule, apart from reading': ratio('200 rules'),
      '100,000 rows ÷ one rule, apart from reading': ratio('100,000 rows'),
    });
    await cluster.stop();
  },
};
