import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { parseDocuments } from '../../src/manifests/read/documents.ts';

/** An indented map, such as `annotations:` with its entries. It is empty if there are none. */
export function mapText(name, entries, indent = '  ') {
  const lines = Object.entries(entries ?? {}).map(([key, value]) => `${indent}  ${key}: ${value}\n`);
  return lines.length > 0 ? `${indent}${name}:\n${lines.join('')}` : '';
}

export function service(name, annotations, labels) {
  return `apiVersion: v1\nkind: Service\nmetadata:\n  name: ${name}\n${mapText('labels', labels)}${mapText('annotations', annotations)}`;
}

export function deployment(name) {
  return `apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: ${name}\nspec:\n  template:\n    spec:\n      containers:\n      - name: app\n        image: app\n`;
}

/** Writes a repository below a sandbox, with a temporary folder of its own. */
export function repositoryIn(local, files) {
  const cwd = local.path('repository');
  const write = (name, text) => local.write(path.join(cwd, name), text);
  for (const [name, text] of Object.entries(files)) write(name, text);
  local.env.TMPDIR = path.dirname(local.write('tmp/.keep', ''));

  function read() {
    const names = readdirSync(cwd, { recursive: true }).filter((name) => statSync(path.join(cwd, name)).isFile());
    return Object.fromEntries(names.map((name) => [name, readFileSync(path.join(cwd, name), 'utf8')]));
  }

  return {
    cwd,
    write,
    run: (args, options) => local.run(args, { cwd, ...options }),
    launch: (args, options) => local.launch(args, { cwd, ...options }),
    /** The files that are new, or differ from those that were given. */
    changedFiles: () => Object.fromEntries(Object.entries(read()).filter(([name, text]) => files[name] !== text)),
    temporaryFiles: () => readdirSync(local.env.TMPDIR).filter((name) => name !== '.keep'),
    /** The annotations of each object that a command prints, by name. */
    async annotations(command) {
      const { code, stdout, stderr } = await local.shell(command, { cwd });
      if (code !== 0) throw new Error(stderr);
      const objects = parseDocuments(stdout, command).flatMap(({ value }) => value ?? []);
      return Object.fromEntries(objects.map(({ metadata }) => [metadata.name, metadata.annotations ?? {}]));
    },
  };
}
