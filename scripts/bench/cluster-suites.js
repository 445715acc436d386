import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { compare, measure, printTable } from './measure.js';
import { openStage } from './stage.js';

const FLOOR = fileURLToPath(new URL('floor.js', import.meta.url));

const jsonpath = (type, owner) =>
  `kubectl get ${type} -o jsonpath="{range .items[?(@.metadata.annotations.owner == '${owner}')]}{.metadata.name}{'\\n'}{end}"`;
const floorQuery = (owner) => `node '${FLOOR}' ${owner}`;
const floorEdit = (from, to) => `${floorQuery(from)} ${to}`;
const pluginQuery = (owner) => `kubectl annotate-where cm --match owner=${owner}`;
const pluginEdit = (type) => (from, to) => `kubectl annotate-where ${type} --match owner=${from} --set owner=${to}`;
const throughJq = (from, to) =>
  `kubectl get cm -o json | jq '.items |= map(select(.metadata.annotations.owner == "${from}"))' | kubectl annotate --overwrite -f - owner=${to}`;
const throughXargs = (from, to) =>
  `${jsonpath('cm', from)} | xargs -P8 -n125 sh -c 'kubectl annotate --overwrite cm "$@" owner=${to}' sh`;
const oneKubectlEach = (from, to) =>
  `${jsonpath('svc', from)} | xargs -I {} kubectl annotate --overwrite svc {} owner=${to}`;

export const clusterSuites = {
  async pipelines(sizes, binaries) {
    const stage = await openStage(binaries, 'configmaps', sizes);
    await stage.add(sizes.objects, sizes.matches);
    for (const [network, env] of [
      ['loopback', stage.near],
      [`${sizes.rtt} ms round trip`, stage.far],
    ]) {
      const results = await compare(
        {
          'query: kubectl jsonpath': stage.query((owner) => jsonpath('cm', owner), env),
          'query: floor': stage.query(floorQuery, env),
          'query: plugin': stage.query(pluginQuery, env),
          'edit: jq pipeline': stage.edit(throughJq, env),
          'edit: xargs pipeline': stage.edit(throughXargs, env),
          'edit: floor': stage.edit(floorEdit, env),
          'edit: plugin': stage.edit(pluginEdit('cm'), env),
        },
        sizes.runs,
      );
      const time = (row) => results[row].seconds;
      printTable(`${sizes.matches} of ${sizes.objects} ConfigMaps of ${sizes.bytes} bytes, ${network}`, results, {
        'query, kubectl ÷ plugin': time('query: kubectl jsonpath') / time('query: plugin'),
        'edit, best pipeline ÷ plugin':
          Math.min(time('edit: jq pipeline'), time('edit: xargs pipeline')) / time('edit: plugin'),
        'edit, plugin ÷ floor': time('edit: plugin') / time('edit: floor'),
      });
    }
    await stage.stop();
  },

  async scale(sizes, binaries) {
    const { objects, matches, scale, runs } = sizes;
    const stage = await openStage(binaries, 'configmaps', sizes);
    const rowsAt = (factor) => {
      const size = `${matches * factor} of ${objects * factor}`;
      return {
        [`query: plugin, ${size}`]: stage.query(pluginQuery, stage.near),
        [`edit: plugin, ${size}`]: stage.edit(pluginEdit('cm'), stage.near),
        [`query: floor, ${size}`]: stage.query(floorQuery, stage.near),
        [`edit: floor, ${size}`]: stage.edit(floorEdit, stage.near),
      };
    };
    await stage.add(objects, matches);
    const small = await compare(rowsAt(1), runs);
    await stage.add(objects * (scale - 1), matches * (scale - 1));
    const large = await compare(rowsAt(scale), runs);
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
    await stage.stop();
  },

  async plans(sizes, binaries) {
    const { objects, runs } = sizes;
    for (const matches of [sizes.matches, objects]) {
      const stage = await openStage(binaries, 'configmaps', sizes);
      await stage.add(objects, matches);
      const savePlan = (from, to) => `${pluginEdit('cm')(from, to)} --save-plan bench.plan`;
      const results = await compare(
        {
          edit: stage.edit(pluginEdit('cm'), stage.near),
          '--apply-plan': stage.edit(() => 'kubectl annotate-where --apply-plan bench.plan', stage.near, savePlan),
          '--undo': stage.undo('kubectl annotate-where --undo last', stage.near),
        },
        runs,
      );
      printTable(`A plan for ${matches} of ${objects} ConfigMaps, loopback`, results, {
        '--apply-plan ÷ edit': results['--apply-plan'].seconds / results.edit.seconds,
        '--undo ÷ edit': results['--undo'].seconds / results.edit.seconds,
      });
      await stage.stop();
    }
  },

  async rules(sizes, binaries) {
    const stage = await openStage(binaries, 'configmaps', sizes);
    await stage.add(sizes.objects, sizes.matches);
    /** The pair that matches comes last, so that every object meets all the others first. */
    const withFile = (name, count, render) => (from, to) => {
      const idle = Array.from({ length: count - 1 }, (_, index) => [`idle-${index}`, `new-${index}`]);
      writeFileSync(path.join(stage.near.HOME, name), render([...idle, [from, to]]));
      return `kubectl annotate-where cm --${path.parse(name).name} ${name}`;
    };
    const rules = withFile('rules.yaml', 200, (pairs) =>
      ['rules:', ...pairs.map(([from, to]) => `- {match: owner=${from}, set: owner=${to}}`)].join('\n'),
    );
    const table = withFile('table.csv', 100_000, (pairs) => ['match owner,owner', ...pairs].join('\n'));
    // The same run in an empty namespace, less one rule's there, is the time to read the file.
    const inEmpty = (command) => () => measure(`${command('a', 'b')} -n default`, stage.near);

    const results = await compare(
      {
        'one rule': stage.edit(pluginEdit('cm'), stage.near),
        '200 rules': stage.edit(rules, stage.near),
        '100,000 rows': stage.edit(table, stage.near),
        'one rule, no objects': inEmpty(pluginEdit('cm')),
        '200 rules, no objects': inEmpty(rules),
        '100,000 rows, no objects': inEmpty(table),
      },
      sizes.runs,
    );
    const time = (row) => results[row].seconds;
    const ratio = (row) => (time(row) - time(`${row}, no objects`) + time('one rule, no objects')) / time('one rule');
    printTable(`The same edit of ${sizes.matches} of ${sizes.objects} ConfigMaps, loopback`, results, {
      '200 rules ÷ one rule, apart from reading': ratio('200 rules'),
      '100,000 rows ÷ one rule, apart from reading': ratio('100,000 rows'),
    });
    await stage.stop();
  },

  async small(sizes, binaries) {
    const stage = await openStage(binaries, 'services', sizes);
    await stage.add(20, 2);
    const results = await compare(
      {
        'one kubectl for each': stage.edit(oneKubectlEach, stage.near),
        plugin: stage.edit(pluginEdit('svc'), stage.near),
      },
      sizes.runs * 20,
    );
    printTable(`Editing 2 of 20 Services, loopback, ${sizes.runs * 20} runs`, results, {
      'pipeline ÷ plugin': results['one kubectl for each'].seconds / results.plugin.seconds,
    });
    await stage.stop();
  },
};
