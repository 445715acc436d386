// Ships in dist/. Runs the parts of the bundle, from V8's bytecode where the build has left some for this very Node.
const { readFileSync, statSync } = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { Script } = require('node:vm');

/**
 * V8 checks only its own version and flags, which two builds of Node can share, so the name holds more.
 * @param {string} folder
 */
function bytecodeFolder(folder) {
  const { version, platform, arch, execPath } = process;
  return path.join(folder, 'bytecode', `${version}-${platform}-${arch}-${statSync(execPath).size}`);
}

/**
 * Returns a `require` for the parts in `folder` and for Node's own modules.
 * @param {string} folder
 */
function partsIn(folder) {
  const url = pathToFileURL(path.join(folder, 'main.cjs')).href;
  const cache = orNothing(() => bytecodeFolder(folder));
  /** @type {Map<string, object>} */
  const loaded = new Map();

  /** @param {string} name */
  function load(name) {
    if (!name.startsWith('./')) return require(name);
    if (!loaded.has(name)) {
      const filename = `${folder}/parts/${name.slice(2)}`;
      const source = readFileSync(filename);
      const cachedData = cache ? bytecodeOf(source, `${cache}/${name.slice(2)}`) : undefined;
      const exports = {};
      // Known before it runs, as a part may start to load another that needs it.
      loaded.set(name, exports);
      new Script(source.toString(), { filename, cachedData }).runInThisContext()(exports, load, url);
    }
    return loaded.get(name);
  }
  return load;
}

/**
 * The file starts with the source that it was made from, since V8 compares only the length.
 * @param {Buffer} source
 * @param {string} file
 */
function bytecodeOf(source, file) {
  const stored = orNothing(() => readFileSync(file));
  return stored?.subarray(0, source.length).equals(source) ? stored.subarray(source.length) : undefined;
}

/**
 * Bytecode only saves time.
 * @template T
 * @param {() => T} read
 */
function orNothing(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}

module.exports = { bytecodeFolder, partsIn };
