/** Inside a Linux sandbox. It is above the range from which the system picks ports. */
export const PROXY_PORT = 61_080;
export const RELAY_FD = 4;

/** What the helper does in a sandbox before the program starts. */
export interface Setup {
  files: [path: string, text: string][];
  links: [path: string, target: string][];
  listeners: { host: string; port: number }[];
}
