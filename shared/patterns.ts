export function matchesAny(patterns: readonly string[], text: string): boolean {
  return patterns.some((pattern) => matches(pattern, text));
}

/**
 * `*` stands for any run of characters, slashes too. Given another pattern as the text, it says
 * whether this one covers all that the other does, since only a `*` matches a `*`.
 */
export function matches(pattern: string, text: string): boolean {
  return matcherOf(pattern)(text);
}

/** For a pattern that is used many times. */
export function matcherOf(pattern: string): (text: string) => boolean {
  const [first = '', ...parts] = pattern.split('*');
  const last = parts.pop();
  if (last === undefined) return (text) => text === first;
  return (text) => {
    if (!text.startsWith(first) || !text.endsWith(last)) return false;
    let at = first.length;
    for (const part of parts) {
      at = text.indexOf(part, at);
      if (at === -1) return false;
      at += part.length;
    }
    return text.length - last.length >= at;
  };
}
