/** The keys of a JSON pointer, such as `/metadata/annotations/old.io~1x`. */
export function parsePointer(pointer: unknown): string[] {
  if (typeof pointer !== 'string') return [];
  return pointer.split('/').map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

export function withLastKey(pointer: string, key: string): string {
  return pointer.slice(0, pointer.lastIndexOf('/') + 1) + key.replaceAll('~', '~0').replaceAll('/', '~1');
}
