// The build copies this loader into dist/main.cjs. It runs the files in dist/parts/, and uses their cached V8 bytecode
// if that is undamaged and was compiled by the same Node executable.
const { readFileSync, statSync } = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { Script } = require('node:vm');
const { crc32 } = require('node:zlib');

const checksumLength = 4;

/**
 * V8 accepts bytecode if its own version and flags match, but two different builds of Node can have the same ones.
 * So the folder's name also has Node's version, platform and file size.
 * @param {string} folder
 */
function bytecodeFolder(folder) {
  const { version, platform, arch, execPath } = process;
  return path.join(folder, 'bytecode', `${version}-${platform}-${arch}-${statSync(execPath).size}`);
}

/**
 * Returns a `require` function that loads the bundle's files from `folder`, and Node's built-in modules.
 * @param {string} folder
 */
function partsIn(folder) {
  const url = pathToFileURL(path.join(folder, 'main.cjs')).href;
  const cache = undefinedOnError(() => bytecodeFolder(folder));
  /** @type {Map<string, object>} */
  const loaded = new Map();

  /** @param {string} name */
  function requireInPart(name) {
    if (!name.startsWith('./')) return require(name);
    // The bundled code reads an export of another part only at the place where it uses it.
    if (name.startsWith('./lazy-')) return new Proxy({}, { get: (_, key) => Reflect.get(load(name), key) });
    return load(name);
  }

  /**
   * @param {string} name
   * @returns {object}
   */
  function load(name) {
    let exports = loaded.get(name);
    if (!exports) {
      const filename = `${folder}/parts/${name.slice(2)}`;
      const source = readFileSync(filename);
      const cachedData = cache
        ? undefinedOnError(() => readMatchingBytecode(source, `${cache}/${name.slice(2)}`))
        : undefined;
      exports = {};
      // The exports are registered before the file runs, because two files of the bundle may import each other.
      loaded.set(name, exports);
      new Script(source.toString(), { filename, cachedData }).runInThisContext()(exports, requireInPart, url);
    }
    return exports;
  }
  return requireInPart;
}

/**
 * A bytecode file starts with this checksum. V8 checks only the lengths of the source and the bytecode, so it would run
 * outdated bytecode, and crash on damaged bytecode. CRC-32 is used because a hash from node:crypto takes too long.
 * @param {Buffer} source
 * @param {Buffer} bytecode
 */
function checksumOf(source, bytecode) {
  const checksum = Buffer.alloc(checksumLength);
  checksum.writeUInt32BE(crc32(bytecode, crc32(source)));
  return checksum;
}

/**
 * Throws if the file cannot be read, or if Node has no `crc32` (versions 21 to 22.1).
 * @param {Buffer} source
 * @param {string} file
 */
function readMatchingBytecode(source, file) {
  const stored = readFileSync(file);
  const bytecode = stored.subarray(checksumLength);
  return checksumOf(source, bytecode).equals(stored.subarray(0, checksumLength)) ? bytecode : undefined;
}

/**
 * Errors are ignored, because the plugin also works without bytecode. It only starts more slowly.
 * @template T
 * @param {() => T} read
 */
function undefinedOnError(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}

module.exports = { bytecodeFolder, checksumOf, partsIn };
