import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'rolldown';
import { runScript } from './lib/lifetime.js';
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

await runScript(async () => {
  const { flagGroups, flagValuePlaceholder } = await load('src/flags.ts');
  const { rulesSchema } = await load('src/rules/file/schema.ts');

  const sections = Object.entries(flagGroups).map(([group, flags]) => {
    const rows = Object.entries(flags).map(([name, flag]) => {
      const spelling = `${flag.short ? `\`-${flag.short}\`, ` : ''}\`--${name}${flagValuePlaceholder(flag)}\``;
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
  publish('docs/codes.md', await codesPage());
  publish('docs/rules.schema.json', `${JSON.stringify(rulesSchema, null, 2)}\n`);
});

async function codesPage() {
  const { messagesByTopic } = await load('src/report/messages/catalog.ts');
  /** @param {string} text */
  const cell = (text) => text.replaceAll('|', '\\|');
  const sections = Object.entries(messagesByTopic).map(([topic, messages]) => {
    const rows = Object.entries(messages)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(
        ([code, { severity, meaning, action }]) =>
          `| \`${code}\` | ${severity} | ${cell(meaning)} | ${cell(action)} |\n`,
      );
    return `## ${topic}\n\n| Code | Severity | Meaning | What to do |\n|---|---|---|---|\n${rows.join('')}`;
  });
  return `<!-- Made by \`npm run docs\` from src/report/messages/. -->

# Warning and error codes

A warning or a failure is printed with its code in square brackets. The codes stay the same in later releases.
[\`--warnings-as-errors\`, \`-o sarif\` and \`-o github\`](output.md#warnings) use them. A skipped object is a warning, and
a failed object is an error.

${sections.join('\n')}`;
}
