import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { transform } from 'esbuild';
import { script } from './lib/lifetime.js';
import { root } from './lib/paths.js';

await script(async () => {
  const { code } = await transform(readFileSync(path.join(root, 'src/flags.ts'), 'utf8'), { loader: 'ts' });
  const { flagGroups, placeholder } = await import(`data:text/javascript,${encodeURIComponent(code)}`);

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

  const file = path.join(root, 'docs/flags.md');
  if (!process.argv.includes('--check')) writeFileSync(file, page);
  else if (readFileSync(file, 'utf8') !== page) throw new Error('docs/flags.md is out of date; run: npm run docs');
});
