import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'rolldown';
import { script } from './lib/lifetime.js';
import { root } from './lib/paths.js';

/** @param {string} source */
async function load(source) {
  const { output } = await build({ input: path.join(root, source), write: false, output: { codeSplitting: false } });
  return import(`data:text/javascript,${encodeURIComponent(output[0].code)}`);
}

/** @param {string} name @param {string} text */
function publish(name, text) {
  const file = path.join(root, name);
  if (!process.argv.includes('--check')) writeFileSync(file, text);
  else if (readFileSync(file, 'utf8') !== text) throw new Error(`${name} is out of date; run: npm run docs`);
}

await script(async () => {
  const { flagGroups, placeholder } = await load('src/flags.ts');
  const { rulesSchema } = await load('src/rules/file/schema.ts');

  const sections = Object.entries(flagGroups).map(([group, flags]) => {
    const rows = Object.entries(flags).map(([name, flag]) => {
      const spelling = `${flag.short ? `\`-${flag.short}\`, ` : ''}\`--${name}${placeholder(flag)}\``;
      const meaning = flag.description.replaceAll('*', '\\*') + (flag.repeats ? ' May be repeated.' : '');
      return `| ${spelling.replaceAll('|', '\\|')} | ${meaning} |\n`;
    });
    return `## ${group}\n\n| Flag | Meaning |\n|---|---|\n${rows.join('')}`;
  });
  const page = `<!-- Made by \`npm run docs\` from src/flags.ts. -->

# Flags

A value follows its flag as in kubectl: \`-n shop\`, \`-nshop\`, \`-n=shop\`, \`--namespace=shop\`. A switch takes a value only
after \`=\`. Where a flag that cannot be repeated is given twice, the last one counts, with a warning if they differ.

${sections.join('\n')}`;

  publish('docs/flags.md', page);
  publish('docs/rules.schema.json', `${JSON.stringify(rulesSchema, null, 2)}\n`);
});
