// Stands in for jsonpath-plus in the bundle, and sets it up only once a path has an index or a wildcard.
/** @param {import('jsonpath-plus').JSONPathOptions} options */
exports.JSONPath = (options) => require('../../node_modules/jsonpath-plus/dist/index-node-cjs.cjs').JSONPath(options);
