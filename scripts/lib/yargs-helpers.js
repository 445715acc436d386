// Replaces yargs/helpers in the bundle. The plugin uses only the parser, and the other helpers would load all of
// yargs' code for formatting help.
export { default as Parser } from 'yargs-parser';
