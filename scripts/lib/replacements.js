import path from 'node:path';

const STUB_PREFIX = '\0stub:';

/**
 * @typedef {object} Replacement
 * @property {string} name The module, as it is written in the import.
 * @property {string} [importedBy] Only imports in this package are replaced. By default, all imports of the module are.
 * @property {string} by The path of the module to use instead.
 */

/**
 * Replaces a module with a stub that throws when it is used. This is for modules that a package imports but we never need.
 * @param {string} name
 * @param {string} importedBy
 * @returns {Replacement}
 */
export function stub(name, importedBy) {
  return { name, importedBy, by: `${STUB_PREFIX}${name} (imported by ${importedBy})` };
}

/**
 * A Rolldown plugin that applies the first matching replacement to each import. The build fails if a replacement is never used.
 * @param {Replacement[]} replacements
 * @returns {import('rolldown').Plugin}
 */
export function replaceImports(replacements) {
  const unused = new Set(replacements);
  return {
    name: 'replace-imports',
    resolveId(imported, importer = '') {
      const replacement = replacements.find((candidate) => matchesImport(candidate, imported, importer));
      if (replacement) unused.delete(replacement);
      return replacement?.by;
    },
    load: (id) => (id.startsWith(STUB_PREFIX) ? stubSource(id.slice(STUB_PREFIX.length)) : undefined),
    buildEnd(error) {
      // If the build failed early, it has not seen every import, so a replacement may only appear to be unused.
      if (!error && unused.size > 0) this.error([...unused].map(describeUnusedReplacement).join('\n'));
    },
  };
}

/** @type {(replacement: Replacement, imported: string, importer: string) => boolean} */
function matchesImport({ name, importedBy }, imported, importer) {
  return name === imported && (!importedBy || importer.includes(path.normalize(`/node_modules/${importedBy}/`)));
}

/** @param {Replacement} replacement */
function describeUnusedReplacement({ name, importedBy = 'the bundled code' }) {
  return `${importedBy} no longer imports "${name}". Update or remove its replacement in bundle.js.`;
}

/**
 * The source code of a stub. The Proxy that throws is the export's prototype, because the bundler gives each importer a
 * copy of the export that keeps only its prototype and its own properties.
 * The export itself is a function, so that calling the default import throws the same error.
 * @param {string} description
 */
function stubSource(description) {
  const message = JSON.stringify(`${description} is needed but was left out of this build, which is a bug`);
  return `function fail() { throw new Error(${message}); }
    const throwOnAccess = new Proxy({}, { get: (_, property) => (property === '__esModule' ? undefined : fail()) });
    module.exports = Object.setPrototypeOf(fail, throwOnAccess);`;
}
