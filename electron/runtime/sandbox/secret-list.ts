import { closeSync, constants, existsSync, openSync, readSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, isAbsolute, join } from 'node:path';
import { isWithin } from '../../base/paths.ts';
import { realPathOf } from '../../base/real-path.ts';

const IN_USER_FOLDER = `
  .ssh .gnupg .password-store .netrc .git-credentials .pgpass .my.cnf .bash_history .zsh_history .Xauthority
  .aws .azure .kube .docker .oci .boto .s3cfg .vault-token .terraform.d .terraformrc .fly .wrangler
  .config/gcloud .config/gh .config/glab-cli .config/hub .config/op .config/rclone .config/doctl .config/sops .config/git/credentials
  .npmrc .yarnrc .yarnrc.yml .pypirc .gem/credentials .cargo/credentials .cargo/credentials.toml .m2/settings.xml .gradle/gradle.properties
  .composer/auth.json .config/composer/auth.json .config/pip .config/uv/uv.toml .cache/huggingface/token
  .claude.json .claude/.credentials.json .codex/auth.json .codex/config.toml .gemini/oauth_creds.json .gemini/settings.json .gemini/policies .cursor/mcp.json
  .codeium .config/devin .config/Claude .config/Code .config/Cursor .config/zed/settings.json .config/opencode
  .mozilla .thunderbird .config/google-chrome .config/chromium .config/BraveSoftware .config/microsoft-edge .config/vivaldi .var/app snap
  .local/share/keyrings .local/share/kwalletd .pki Library/Keychains Library/Cookies Library/Safari`
  .trim()
  .split(/\s+/)
  .concat(
    ['Google/Chrome', 'Firefox', 'BraveSoftware', 'Microsoft Edge', 'Claude', 'Code', 'Cursor'].map(
      (name) => `Library/Application Support/${name}`,
    ),
  );
/** A variable, the start of the entries above that it moves, and what those start with in its folder. */
const MOVED_BY = [
  ['XDG_CONFIG_HOME', '.config/', ''],
  ['XDG_DATA_HOME', '.local/share/', ''],
  ['CLAUDE_CONFIG_DIR', '.claude/', ''],
  ['CLAUDE_CONFIG_DIR', '.claude.json', '.claude.json'],
  ['CODEX_HOME', '.codex/', ''],
  ['GEMINI_CLI_HOME', '.gemini/', '.gemini/'],
] as const;
const IN_SYSTEM = ['/etc/shadow', '/etc/gshadow', '/etc/ssl/private', '/etc/sudoers'];

/** Written so that Seatbelt's regular expressions can take them too. */
export const SECRET_NAME = String.raw`(\.env(\.[^/]+|rc)?|[^/]+\.env|\.dev\.vars|id_(rsa|dsa|ecdsa|ed25519)(_sk)?|ssh_host_[a-z0-9]+_key|[^/]+\.(p12|pfx|jks|ppk)|\.netrc|\.git-credentials|\.pgpass|\.ssh|\.aws|\.gnupg)`;
export const TEMPLATE_NAME = String.raw`[^/]*(example|sample|template|dist|defaults)(\.env)?`;

const SECRET = new RegExp(`^${SECRET_NAME}$`, 'i');
const TEMPLATE = new RegExp(`^${TEMPLATE_NAME}$`, 'i');
/** Under these names a file may as well be a certificate, a slide deck or plain settings. */
const JUDGED_BY_CONTENT =
  /\.(?:pem|key|p8)$|^\.npmrc$|^id_[\w-]+$|(?:credentials|service.?account)[\w.-]*\.json$/i;
const SECRET_CONTENT = /PRIVATE KEY-----|_auth(?:Token)?\s*=\s*[^$\s]|"(?:client_secret|refresh_token)"/;
const BYTES_READ = 16_384;

/** The files and folders that no program may read, whatever folder it is granted. */
export class SecretList {
  readonly #places = new Set<string>();
  #listed: string[] = [];
  #variables = '';

  constructor(userFolder = homedir()) {
    this.#add([...IN_USER_FOLDER.map((path) => join(realPathOf(userFolder), path)), ...IN_SYSTEM]);
  }

  /** Those with a fixed place, as written and with links followed. */
  get places(): string[] {
    this.#followVariables();
    return this.#listed;
  }

  /** For one entry of a folder that is not secret itself. */
  has(path: string): boolean {
    const name = basename(path);
    this.#followVariables();
    if (this.#places.has(path)) return true;
    // A Python environment is often named .env.
    if (SECRET.test(name)) return !TEMPLATE.test(name) && !existsSync(join(path, 'pyvenv.cfg'));
    return mayBecomeSecret(name) && SECRET_CONTENT.test(startOf(path));
  }

  /** The secret file or folder that a real path is, or lies in. */
  holding(path: string): string | undefined {
    const folder = /^.*?[/\\]\.(?:ssh|aws|gnupg)(?=[/\\])/.exec(path)?.[0];
    return (
      this.places.find((place) => isWithin(place, path)) ?? folder ?? (this.has(path) ? path : undefined)
    );
  }

  /** Not just once, since a host can get them from the login shell after it has started. */
  #followVariables(): void {
    const variables = MOVED_BY.map(([name]) => process.env[name]).join('\0');
    if (variables === this.#variables) return;
    this.#variables = variables;
    for (const [name, usual, moved] of MOVED_BY) {
      const folder = process.env[name] ?? '';
      const paths = isAbsolute(folder) ? IN_USER_FOLDER.filter((path) => path.startsWith(usual)) : [];
      this.#add(paths.map((path) => join(realPathOf(folder), path.replace(usual, moved))));
    }
  }

  #add(named: string[]): void {
    for (const path of [...named, ...named.map(realPathOf)]) this.#places.add(path);
    this.#listed = [...this.#places];
  }
}

export function mayBecomeSecret(name: string): boolean {
  return JUDGED_BY_CONTENT.test(name);
}

/** Empty if it cannot be read. */
export function startOf(path: string): string {
  try {
    using file = new DisposableStack();
    // A named pipe would otherwise block the host.
    const descriptor = file.adopt(openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), closeSync);
    const bytes = Buffer.alloc(BYTES_READ);
    return bytes.toString('latin1', 0, readSync(descriptor, bytes));
  } catch {
    return '';
  }
}
