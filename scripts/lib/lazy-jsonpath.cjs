// Replaces jsonpath-plus in the bundle. The real package is loaded at the first call, which happens only for a JSONPath
// that has an index or a wildcard.
/** @param {import('jsonpath-plus').JSONPathOptions} options */
exports.JSONPath = (options) => require('../../node_modules/jsonpath-plus/dist/index-node-cjs.cjs').JSONPath(options);
