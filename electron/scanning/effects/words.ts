export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

const GLUED =
  /^(get|list|search|fetch|create|delete|remove|update|send)([a-z]{4,}|all)$|^([a-z]{3,})(search|lookup)$/;

/** The lower-case words of a name in any style: `delete_repo`, `deleteRepo`, `API-delete`, `IFTTTDelete`. */
export function wordsOfName(name: string): string[] {
  return (name.match(/[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).flatMap((written) => {
    const word = written.toLowerCase();
    const parts = /^research$|(?:able|ings|ener|eners|ening)$/.test(word) ? null : GLUED.exec(word);
    return parts ? parts.slice(1).filter(Boolean) : [word];
  });
}

/** Whether a word, or its singular, is in the set. */
export function isAmong(set: ReadonlySet<string>, word = ''): boolean {
  return set.has(word) || set.has(word.replace(/s$/, '')) || set.has(word.replace(/ies$/, 'y'));
}
