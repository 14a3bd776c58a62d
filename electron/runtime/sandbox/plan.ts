/** What a sandbox lets a program use, as real paths. Both systems' sandboxes are made from it. */
export interface SandboxPlan {
  read: string[];
  write: string[];
  /** Unreadable, even inside those. A granted path that lies deeper shows through. */
  hidden: string[];
  /** Not writable, even inside `write`. */
  readOnly?: string[];
  /** Shares this machine's network, in place of the proxy. */
  hasDirectNetwork: boolean;
}

export interface Command {
  file: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export const SYSTEM_FOLDERS =
  process.platform === 'darwin'
    ? [
        '/usr',
        '/bin',
        '/sbin',
        '/opt',
        '/System',
        '/Library',
        '/Applications',
        '/nix',
        '/private/etc',
        '/private/var/db',
        '/private/var/select',
      ]
    : [
        '/usr',
        '/bin',
        '/sbin',
        '/lib',
        '/lib32',
        '/lib64',
        '/etc',
        '/opt',
        '/sys',
        '/nix',
        '/snap',
        '/home/linuxbrew',
        '/var/cache/fontconfig',
      ];
