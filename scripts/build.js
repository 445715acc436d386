import { runScript } from './lib/lifetime.js';
import { installAndBuild } from './lib/setup.js';

await runScript(installAndBuild);
