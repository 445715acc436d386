import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { typeAndNameWithLocation } from '../../model/object.ts';
import { escapeForTerminal, escapeJsonForTerminal } from '../../text/printable.ts';
import { version } from '../../util/version.ts';
import { type Finding, pathForTools } from './findings.ts';

/** `-o sarif`: one SARIF 2.1.0 document. `isComplete` is false if the run could not do all that it was asked. */
export function formatSarif(findings: Finding[], isComplete: boolean): string {
  const descriptions = new Map(findings.map(({ ruleId, description }) => [ruleId, description]));
  const rules = [...descriptions].map(([id, text]) => ({ id, shortDescription: { text } }));
  const document = {
    $schema: 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'kubectl-annotate-where', version, rules } },
        invocations: [{ executionSuccessful: isComplete }],
        results: findings.map(sarifResult),
      },
    ],
  };
  return `${escapeJsonForTerminal(JSON.stringify(document, undefined, 2))}\n`;
}

function sarifResult({ ruleId, level, lines, location, object }: Finding) {
  const file = location && pathForTools(location.file, process.cwd());
  const physicalLocation = file
    ? {
        artifactLocation: { uri: fileToSarifUri(file) },
        region: location.line ? { startLine: location.line } : undefined,
      }
    : undefined;
  const logicalLocations = object?.kind
    ? [
        {
          name: object.name,
          fullyQualifiedName: typeAndNameWithLocation({ ...object, file: undefined, line: undefined }),
          kind: 'resource',
        },
      ]
    : undefined;
  return {
    ruleId,
    level,
    message: { text: withoutLinks(lines.map(escapeForTerminal).join('\n')) },
    locations: physicalLocation || logicalLocations ? [{ physicalLocation, logicalLocations }] : undefined,
  };
}

function fileToSarifUri(file: string): string {
  return path.isAbsolute(file) ? pathToFileURL(file).href : file.split('/').map(encodeURIComponent).join('/');
}

/** In a SARIF message, `[text](target)` is a link, and a value from a cluster must stay text. */
function withoutLinks(text: string): string {
  return text.includes('](') ? text.replace(/[[\]\\]/g, '\\$&') : text;
}
