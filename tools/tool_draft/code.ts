export default function toolDraft({ code }: { code: string }) {
  // Gatehouse tests and stores the source that this returns. It does that for the built-in alone, and not for a copy.
  if (new TextEncoder().encode(code).length > 64 * 1024) throw new Error('code: is over the limit of 64 KB.');
  return /^\s*```\w*\r?\n([^]*\n)```\s*$/.exec(code)?.[1] ?? code;
}
