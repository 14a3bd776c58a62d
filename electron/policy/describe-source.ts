/** Names where untrusted content came from, and when. */
export function describeSource({
  tool,
  origin,
  at,
}: {
  tool: string;
  origin: string | null;
  at: number;
}): string {
  return `${origin === null ? `text from ${tool}` : `a page from ${origin} (${tool})`} ${ago(at)}`;
}

function ago(at: number): string {
  const seconds = Math.max(1, Math.round((Date.now() - at) / 1000));
  if (seconds < 120) return `${seconds} s ago`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min ago`;
  return seconds < 172_800
    ? `${Math.round(seconds / 3600)} h ago`
    : `${Math.round(seconds / 86_400)} days ago`;
}
