import path from 'node:path';

/**
 * @typedef {object} Replacement
 * @property {string} name The module, as it is written in the import.
 * @property {string} [importedBy] The one package whose imports are replaced. Without it, all are.
 * @property {import('esbuild').OnResolveResult} by
 */

/**
 * Leaves out a module that a package imports for features that are not used here.
 * @param {string} name
 * @param {string} importedBy
 * @returns {Replacement}
 */
export function stub(name, importedBy) {
  return { name, importedBy, by: { namespace: 'stub', path: `${name} (imported by ${importedBy})` } };
}

/**
 * An esbuild plugin. The first replacement that fits an import wins, and one that fits none fails the build.
 * @param {Replacement[]} replacements
 * @returns {import('esbuild').Plugin}
 */
export function replaceImports(replacements) {
  return {
    name: 'replace-imports',
    setup(builder) {
      const unused = new Set(replacements);
      builder.onResolve({ filter: /./ }, (args) => {
        const replacement = replacements.find((candidate) => fits(candidate, args));
        if (!replacement) return;
        unused.delete(replacement);
        return replacement.by;
      });
      builder.onLoad({ filter: /./, namespace: 'stub' }, (args) => ({ contents: stubSource(args.path) }));
      // A build that has already failed has not seen every import.
      builder.onEnd(({ errors }) => ({ errors: errors.length > 0 ? [] : [...unused].map(staleError) }));
    },
  };
}

/** @type {(replacement: Replacement, args: import('esbuild').OnResolveArgs) => boolean} */
function fits({ name, importedBy }, { path: imported, importer }) {
  return name === imported && (!importedBy || importer.includes(path.normalize(`/node_modules/${importedBy}/`)));
}

/** @param {Replacement} replacement */
function staleError({ name, importedBy = 'the bundled code' }) {
  return { text: `${importedBy} no longer imports "${name}". Update or remove its replacement in bundle.js.` };
}

/**
 * The trap is the prototype, since esbuild hands an importer a copy that keeps only that and the own properties.
 * The export is a function, for a default import that is called.
 * @param {string} description
 */
function stubSource(description) {
  const message = JSON.stringify(`${description} is needed but was left out of this build, which is a bug`);
  return `function fail() { throw new Error(${message}); }
    const trap = new Proxy({}, { get: (_, property) => (property === '__esModule' ? undefined : fail()) });
    module.exports = Object.setPrototypeOf(fail, trap);`;
}
