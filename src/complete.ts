#!/usr/bin/env node
// kubectl completes a plugin by running a second executable.
process.argv.splice(2, 0, '__complete');
import('./main.ts');
