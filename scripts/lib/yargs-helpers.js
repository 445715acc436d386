// Stands in for yargs/helpers in the bundle. Only the parser is used, and the others load all that lays out help.
export { default as Parser } from 'yargs-parser';
