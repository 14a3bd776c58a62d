/** The fields of a server's tool that are pinned. No other field is passed on. */
export interface UpstreamTool {
  name: string;
  title?: string;
  description?: string;
  inputSchema: Record<string, unknown>;
  outputSchema?: Record<string, unknown>;
  annotations?: Record<string, unknown>;
}

export interface Finding {
  /** Stable, such as `annotation-conflict` or `shadow-name`. */
  rule: string;
  /** A `block` cannot be accepted as it stands, a `warn` needs an explicit yes, and a `note` is for the reader. */
  verdict: 'note' | 'warn' | 'block';
  text: string;
  /** The passage, as offsets into one string of the definition, such as `description`. */
  at?: { field: string; start: number; end: number };
}
