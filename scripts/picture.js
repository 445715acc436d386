import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { findBinaries } from './lib/binaries.js';
import { script, start } from './lib/lifetime.js';
import { root } from './lib/paths.js';
import { onTerminal } from './lib/pseudo-terminal.js';
import { installAndBuild } from './lib/setup.js';
import { HANDOVER, openShop } from './lib/shop.js';

const LINE_HEIGHT = 20;
const CHARACTER_WIDTH = 8.5;
const MARGIN = 16;
const styles = { 1: 'font-weight="bold"', 31: 'fill="#ff7b72"', 32: 'fill="#56d364"', 33: 'fill="#e3b341"' };

await script(async () => {
  await installAndBuild();
  const { env } = await openShop(await findBinaries());
  const command = `kubectl annotate-where svc ${HANDOVER} --dry-run`;
  // A terminal with no width gets colour, and no spinner.
  const output = await text(start(...onTerminal(`stty cols 0; ${command}`), { env: { ...env, TERM: 'xterm' } }).stdout);
  writeFileSync(path.join(root, 'docs/preview.svg'), draw([`$ ${command}`, ...output.trimEnd().split('\r\n')]));
});

function draw(lines) {
  const width = Math.ceil(Math.max(...lines.map((line) => line.length)) * CHARACTER_WIDTH) + 2 * MARGIN;
  const height = lines.length * LINE_HEIGHT + 2 * MARGIN;
  const rows = lines.map(
    (line, index) =>
      `<text x="${MARGIN}" y="${MARGIN + 14 + index * LINE_HEIGHT}" xml:space="preserve">${spans(line)}</text>\n`,
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="ui-monospace, Menlo, Consolas, monospace" font-size="14" fill="#e6edf3">
<rect width="100%" height="100%" rx="6" fill="#0d1117"/>
${rows.join('')}</svg>
`;
}

function spans(line) {
  const [plain, ...styled] = line.replaceAll('&', '&amp;').replaceAll('<', '&lt;').split('\x1b[');
  const parts = styled.map((part) => /^(\d+)m(.*)/.exec(part));
  return (
    plain +
    parts.map(([, code, content]) => (styles[code] ? `<tspan ${styles[code]}>${content}</tspan>` : content)).join('')
  );
}
