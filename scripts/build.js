import { script } from './lib/lifetime.js';
import { installAndBuild } from './lib/setup.js';

await script(installAndBuild);
