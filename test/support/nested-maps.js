import { defineWidgets } from './objects.js';

export const RENAME = '--nested --match old.io/* --rename old.io/*=new.io/*';

/** Defines a kind whose spec may hold anything, with helpers for its objects. `properties` gives some fields a schema. */
export async function defineFreeWidgets(cluster, properties) {
  const widgets = await defineWidgets(cluster, {
    type: 'object',
    'x-kubernetes-preserve-unknown-fields': true,
    properties,
  });
  const pathOf = (name) => `/apis/${widgets.group}/v1/namespaces/${cluster.namespace}/widgets/${name}`;
  return {
    ...widgets,
    add: (name, spec, annotations) => cluster.create(widgets.widget(name, annotations, spec)),
    spec: async (name) => (await cluster.api('GET', pathOf(name))).spec,
    /** Someone else's change. */
    meddle: (name, spec) => cluster.api('PATCH', `${pathOf(name)}?fieldManager=someone-else`, { spec }),
  };
}

/** `['web .spec.annotations changed', …]` */
export function mapLines({ records }) {
  return records.map(({ name, path, result }) => `${name} ${path} ${result}`);
}

export function undoOf({ stderr }) {
  return /To undo: kubectl annotate-where (--undo \S+)/.exec(stderr)[1];
}
