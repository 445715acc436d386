import path from 'node:path';

const STUB = '\0stub:';

/**
 * @typedef {object} Replacement
 * @property {string} name The module, as it is written in the import.
 * @property {string} [importedBy] The one package whose imports are replaced. Without it, all are.
 * @property {string} by The path of the module that takes its place.
 */

/**
 * Leaves out a module that a package imports for features that are not used here.
 * @param {string} name
 * @param {string} importedBy
 * @returns {Replacement}
 */
export function stub(name, importedBy) {
  return { name, importedBy, by: `${STUB}${name} (imported by ${importedBy})` };
}

/**
 * A Rolldown plugin. The first replacement that fits an import wins, and one that fits none fails the build.
 * @param {Replacement[]} replacements
 * @returns {import('rolldown').Plugin}
 */
export function replaceImports(replacements) {
  const unused = new Set(replacements);
  return {
    name: 'replace-imports',
    resolveId(imported, importer = '') {
      const replacement = replacements.find((candidate) => fits(candidate, imported, importer));
      if (replacement) unused.delete(replacement);
      return replacement?.by;
    },
    load: (id) => (id.startsWith(STUB) ? stubSource(id.slice(STUB.length)) : undefined),
    buildEnd(error) {
      // A build that has already failed has not seen every import.
      if (!error && unused.size > 0) this.error([...unused].map(staleError).join('\n'));
    },
  };
}

/** @type {(replacement: Replacement, imported: string, importer: string) => boolean} */
function fits({ name, importedBy }, imported, importer) {
  return name === imported && (!importedBy || importer.includes(path.normalize(`/node_modules/${importedBy}/`)));
}

/** @param {Replacement} replacement */
function staleError({ name, importedBy = 'the bundled code' }) {
  return `${importedBy} no longer imports "${name}". Update or remove its replacement in bundle.js.`;
}

/**
 * The trap is the prototype, since the bundler hands an importer a copy that keeps only that and the own properties.
 * The export is a function, for a default import that is called.
 * @param {string} description
 */
function stubSource(description) {
  const message = JSON.stringify(`${description} is needed but was left out of this build, which is a bug`);
  return `function fail() { throw new Error(${message}); }
    const trap = new Proxy({}, { get: (_, property) => (property === '__esModule' ? undefined : fail()) });
    module.exports = Object.setPrototypeOf(fail, trap);`;
}
