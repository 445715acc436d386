/** In the pattern, `*` matches any run of characters. Each part is searched for once, so no pattern is slow. */
export function matchesWildcards(pattern: string, text: string): boolean {
  const [prefix = '', ...middleParts] = pattern.split('*');
  const suffix = middleParts.pop();
  if (suffix === undefined) return text === pattern;
  if (!text.startsWith(prefix)) return false;
  let position = prefix.length;
  for (const part of middleParts) {
    const index = text.indexOf(part, position);
    if (index < 0) return false;
    position = index + part.length;
  }
  return text.length - suffix.length >= position && text.endsWith(suffix);
}
