/** Splits a JSON pointer, such as `/metadata/annotations/old.io~1x`, into its unescaped keys. */
export function parseJsonPointer(pointer: unknown): string[] {
  if (typeof pointer !== 'string') return [];
  return pointer.split('/').map((segment) => segment.replaceAll('~1', '/').replaceAll('~0', '~'));
}

export function replaceLastPointerKey(pointer: string, key: string): string {
  return pointer.slice(0, pointer.lastIndexOf('/') + 1) + escapeKey(key);
}

export function formatJsonPointer(path: (string | number)[]): string {
  return path.map((key) => `/${escapeKey(String(key))}`).join('');
}

function escapeKey(key: string): string {
  return key.replaceAll('~', '~0').replaceAll('/', '~1');
}
