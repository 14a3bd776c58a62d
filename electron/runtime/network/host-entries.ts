/** `exact` is an entry that names this very host, which alone opens a private address. */
export type Listing = 'exact' | 'wildcard' | 'unlisted';

export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === 'https:' ? 443 : 80));
}

/** The URL parser has already settled letter case, international names and numeric spellings. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/\.$/, '');
}

export function listingOf(url: URL, hostsAllow: string[]): Listing {
  const host = hostOf(url);
  let listing: Listing = 'unlisted';
  for (const entry of hostsAllow) {
    const parsed = parseEntry(entry);
    if (entry === '*') listing = 'wildcard';
    if (!parsed || (parsed.port !== undefined && parsed.port !== portOf(url))) continue;
    if (!parsed.wildcard && host === parsed.host) return 'exact';
    // As in Spring AI Playground, *.example.com covers example.com too.
    if (parsed.wildcard && `.${host}`.endsWith(`.${parsed.host}`)) listing = 'wildcard';
  }
  return listing;
}

export function parseEntry(
  entry: string,
): { wildcard: boolean; host: string; port: number | undefined } | undefined {
  const bracketed = /^[^[]*:.*:/.test(entry) ? `[${entry}]` : entry;
  const [, star, name, port] = /^(\*\.)?(\[.*\]|[^:/\\@?#*]+)(?::(\d+))?$/.exec(bracketed) ?? [];
  const url = name === undefined ? null : URL.parse(`http://${name}`);
  return url
    ? { wildcard: star !== undefined, host: hostOf(url), port: port ? Number(port) : undefined }
    : undefined;
}
