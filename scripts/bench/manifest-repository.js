import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { list, repository } from './manifest-content.js';
import { compare, expectCount, measure, printTable } from './measure.js';

const KUBECTL = 'kubectl annotate --local --overwrite owner=new-team';
const EDIT = 'kubectl annotate-where --match owner --set owner=new-team --in-place';
const RENAME = "kubectl annotate-where --nested --match 'old.io/*' --rename 'old.io/*=new.io/*' --in-place";
const NEW_OWNER = /^ +"?owner"?: "?new-team/gm;

/** Manifests as repositories and `kubectl get` hold them. @param {Record<string, string>} env @param {number} runs */
export async function repositorySuite(env, runs) {
  /** @param {Map<string, string>} files @param {string} command @param {RegExp} sought @param {number} count */
  const row = (files, command, sought, count) => async () => {
    const paths = [...files].map(([name, text]) => {
      const file = path.join(env.HOME, name);
      mkdirSync(path.dirname(file), { recursive: true });
      writeFileSync(file, text);
      return file;
    });
    const sample = await measure(command, env);
    const output = command.includes('--in-place')
      ? paths.map((file) => readFileSync(file, 'utf8')).join('')
      : sample.stdout;
    expectCount(command, output.match(sought)?.length, count);
    return sample;
  };

  const { files, objects, oldKeys } = repository();
  const tree = new Map([...files].map(([name, text]) => [path.join('repository', name), text]));
  const inTree = await compare(
    {
      'kubectl annotate --local, all': row(tree, `${KUBECTL} -R -f repository -o yaml`, NEW_OWNER, objects),
      'plugin --in-place, all': row(tree, `${EDIT} -R -f repository`, NEW_OWNER, objects),
      'plugin, a query': row(
        tree,
        'kubectl annotate-where --match owner --local -R -f repository -o name',
        /app-\d+/g,
        objects,
      ),
      'plugin --nested, a rename in 2% of the files': row(
        tree,
        `${RENAME} -R -f repository`,
        /new\.io\/size/g,
        oldKeys,
      ),
    },
    runs,
  );
  const [kubectl, inPlace, , nested] = Object.values(inTree).map(({ seconds }) => seconds);
  const megabytes = Math.round([...files.values()].join('').length / 1e6);
  printTable(`A repository of ${files.size} files, ${objects} objects and ${megabytes} MB`, inTree, {
    'kubectl ÷ plugin --in-place': kubectl / inPlace,
    'kubectl ÷ plugin --nested': kubectl / nested,
  });

  for (const format of /** @type {const} */ (['yaml', 'json'])) {
    const { text, objects: items } = list(format);
    const name = `list.${format}`;
    /** @param {string} command */
    const onList = (command) => row(new Map([[name, text]]), `${command} -f ${name}`, NEW_OWNER, items);
    const rows = {
      'kubectl annotate --local, all': onList(`${KUBECTL} -o ${format}`),
      'plugin --in-place, all': onList(EDIT),
      'plugin --in-place --nested, all': onList(`${EDIT} --nested`),
    };
    printTable(`One List of ${items} Deployments in 15 MB of ${format.toUpperCase()}`, await compare(rows, runs));
  }
}
