// Runs a real preview, and saves its coloured output as docs/preview.svg.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { findBinaries } from './lib/binaries.js';
import { CHANGE_OWNER_FLAGS, startExampleCluster } from './lib/example-cluster.js';
import { runScript, startProcess } from './lib/lifetime.js';
import { root } from './lib/paths.js';
import { onTerminal } from './lib/pseudo-terminal.js';
import { installAndBuild } from './lib/setup.js';

const LINE_HEIGHT = 20;
const CHARACTER_WIDTH = 8.5;
const MARGIN = 16;
const svgStyleByAnsiCode = {
  1: 'font-weight="bold"',
  31: 'fill="#ff7b72"',
  32: 'fill="#56d364"',
  33: 'fill="#e3b341"',
};

await runScript(async () => {
  await installAndBuild();
  const { env } = await startExampleCluster(await findBinaries());
  const command = `kubectl annotate-where svc ${CHANGE_OWNER_FLAGS} --dry-run`;
  // On a terminal whose width is 0, the plugin prints colours but no spinner.
  const output = await text(
    startProcess(...onTerminal(`stty cols 0; ${command}`), { env: { ...env, TERM: 'xterm' } }).stdout,
  );
  writeFileSync(path.join(root, 'docs/preview.svg'), renderSvg([`$ ${command}`, ...output.trimEnd().split('\r\n')]));
});

function renderSvg(lines) {
  const width = Math.ceil(Math.max(...lines.map((line) => line.length)) * CHARACTER_WIDTH) + 2 * MARGIN;
  const height = lines.length * LINE_HEIGHT + 2 * MARGIN;
  const rows = lines.map(
    (line, index) =>
      `<text x="${MARGIN}" y="${MARGIN + 14 + index * LINE_HEIGHT}" xml:space="preserve">${ansiToSvgSpans(line)}</text>\n`,
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="ui-monospace, Menlo, Consolas, monospace" font-size="14" fill="#e6edf3">
<rect width="100%" height="100%" rx="6" fill="#0d1117"/>
${rows.join('')}</svg>
`;
}

function ansiToSvgSpans(line) {
  const [plain, ...styled] = line.replaceAll('&', '&amp;').replaceAll('<', '&lt;').split('\x1b[');
  const parts = styled.map((part) => /^(\d+)m(.*)/.exec(part));
  return (
    plain +
    parts
      .map(([, code, content]) =>
        svgStyleByAnsiCode[code] ? `<tspan ${svgStyleByAnsiCode[code]}>${content}</tspan>` : content,
      )
      .join('')
  );
}
