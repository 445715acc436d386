import { createReadStream } from 'node:fs';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { systemErrorCode, UsageError } from '../util/errors.ts';
import { describeFileError } from './file-error.ts';

const MAX_LINE_MEBIBYTES = 256;

/**
 * Yields the lines of a file of any size, or of standard input for `-`. An incomplete character at the end is ignored,
 * because a killed process may have left the file half written.
 */
export async function* readLines(path: string): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let currentLine = '';
  try {
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? 'utf-8', { fatal: true });
      const [restOfCurrentLine, ...lines] = decoder.decode(chunk, { stream: true }).split('\n');
      currentLine += restOfCurrentLine;
      for (const line of lines) {
        yield currentLine;
        currentLine = line;
      }
      if (currentLine.length > MAX_LINE_MEBIBYTES * 2 ** 20) {
        throw new Error(`a line is longer than the limit of ${MAX_LINE_MEBIBYTES} MiB`);
      }
    }
  } catch (error) {
    if (systemErrorCode(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA') {
      throw new UsageError(`${path} is not UTF-8 text`, 'Save it again with the encoding UTF-8.');
    }
    throw new UsageError(`cannot read ${path}: ${describeFileError(error)}`);
  }
  yield currentLine;
}
