import { isPlaceholder, isPlainValue, isSecretName, writtenPartOf } from './secret-signs.ts';
import { spansIn, spansInArguments, type SecretSpan } from './secret-spans.ts';
import type { Launch, Setting } from './server-config.ts';

interface LaunchSecret {
  label: string;
  value: string;
  /** In an argument or the URL, where only its looks say that it is a secret. */
  found: boolean;
}

/** A first guess at whether a variable or header is a secret. The user can correct it. */
export function looksSecret(name: string, value: string): boolean {
  if (value.trim() === '' || isPlaceholder(value)) return false;
  return (isSecretName(name) && !isPlainValue(value)) || spansIn(value, name).length > 0;
}

export function settingOf(name: string, value: string): Setting {
  return { name, value, secret: looksSecret(name, value) };
}

/** Every value of a launch that must be masked. What is filled in at launch is not among them. */
export function secretsOf(launch: Launch, notSecret: readonly string[]): LaunchSecret[] {
  return separateSecrets(launch, notSecret).secrets;
}

/** Also gives the launch with each secret as its mask, in its own place only: the same word elsewhere stays. */
export function separateSecrets(
  launch: Launch,
  notSecret: readonly string[],
): { secrets: LaunchSecret[]; masked: Launch } {
  const secrets: LaunchSecret[] = [];
  const labelFor = uniqueLabels();

  function hideWhole(name: string, value: string): string {
    if (writtenPartOf(value) === '') return value;
    const label = labelFor(name);
    secrets.push({ label, value, found: false });
    for (const part of tellingPartsOf(value))
      secrets.push({ label: labelFor(`${label}.${part.name}`), value: part.value, found: false });
    return `[secret:${label}]`;
  }

  function hideFound(place: string, text: string, spans: SecretSpan[]): string {
    let masked = '';
    let done = 0;
    for (const { name, start, end } of spans) {
      // Labelled first, so that a correction does not shift the labels after it.
      const label = labelFor(`${place}.${name}`);
      if (notSecret.includes(label)) continue;
      secrets.push({ label, value: text.slice(start, end), found: true });
      masked += `${text.slice(done, start)}[secret:${label}]`;
      done = end;
    }
    return masked + text.slice(done);
  }

  const hideSettings = (settings: Setting[]) =>
    settings.map((setting) =>
      setting.secret ? { ...setting, value: hideWhole(setting.name, setting.value) } : setting,
    );

  if (launch.transport === 'stdio') {
    const env = hideSettings(launch.env);
    const args = spansInArguments(launch.command, launch.args).map((spans, index) =>
      hideFound('arg', launch.args[index] ?? '', spans),
    );
    const command = hideFound('command', launch.command, spansIn(launch.command));
    return { secrets, masked: { ...launch, command, env, args } };
  }
  const headers = hideSettings(launch.headers);
  const oauth = { ...launch.oauth };
  if (oauth.clientSecret !== undefined) oauth.clientSecret = hideWhole('client_secret', oauth.clientSecret);
  const url = hideFound('url', launch.url, spansIn(launch.url));
  return { secrets, masked: { ...launch, headers, oauth, url } };
}

/** What a server might repeat without the rest: the token after `Bearer`, the password of a URL. */
function tellingPartsOf(value: string): { name: string; value: string }[] {
  const inside = spansIn(value).map(({ name, start, end }) => ({ name, value: value.slice(start, end) }));
  const bare = writtenPartOf(value);
  // With a reference in the middle, what is left is no part of the value.
  const token = value.trim().endsWith(bare) || value.endsWith(`:-${bare}}`) ? bare : value;
  const parts = inside.length > 0 || /^[:/@.-]/.test(token) ? inside : [{ name: 'token', value: token }];
  return parts.filter((part) => part.value !== value.trim());
}

/** A name as it stands in a mask. */
export function labelOf(name: string): string {
  return name.replace(/[^\w.-]+/g, '_');
}

function uniqueLabels(): (name: string) => string {
  const taken = new Set<string>();
  return (name) => {
    const stem = labelOf(name);
    let label = stem;
    for (let count = 2; taken.has(label); count++) label = `${stem}-${count}`;
    taken.add(label);
    return label;
  };
}
