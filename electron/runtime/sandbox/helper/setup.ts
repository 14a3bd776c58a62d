/** Inside a Linux sandbox. It is above the range from which the system picks ports. */
export const PROXY_PORT = 61_080;
export const RELAY_FD = 4;

/** What the helper does in a sandbox before the program starts. */
export interface Setup {
  files: [path: string, text: string][];
  links: [path: string, target: string][];
  listeners: { host: string; port: number }[];
}

/** What a shell's helper is sent. Input is a frame's body, and an empty one ends it. */
export type ShellRequest = { id: number } & (
  | { type: 'run'; file: string; args: string[]; cwd: string; hasInput: boolean }
  | { type: 'input' }
  | { type: 'signal'; signal: NodeJS.Signals }
);

/** A command may write the folder in which it ended here. Scripts seldom use a descriptor above 9. */
export const FOLDER_FD = 19;
