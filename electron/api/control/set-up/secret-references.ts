import { secretNameProblem } from '#shared/secret-names.ts';
import { separateSecrets } from '#shared/upstream/launch-secrets.ts';
import { AUTH_SCHEME } from '#shared/upstream/secret-signs.ts';
import type { Launch, ServerConfig } from '#shared/upstream/server-config.ts';
import { mapTexts } from '../../../base/map-texts.ts';
import { findCredentials, maskCredentials, withoutOverlaps } from '../../../scanning/credentials.ts';
import type { Mask } from '../../../scanning/masking/mask.ts';

/** The name under which a value that was typed into a server or tool is asked for: `TRACKER_API_KEY`. */
export function secretNameFor(owner: string, label: string): string {
  const [prefix, rest] = [capitals(owner), capitals(label)];
  const name = rest.startsWith(`${prefix}_`) ? rest : `${prefix}_${rest}`;
  return secretNameProblem(name) === undefined ? name : `SECRET_${name}`;
}

function capitals(text: string): string {
  return text.toUpperCase().replace(/[^A-Z\d]+/g, '_');
}

/** The launch with `${NAME}` for each secret that is written in it, and their values by those names. */
export function withReferences(config: ServerConfig, mask: Mask) {
  const values = new Map<string, string>();
  function refer(label: string, value: string): string {
    const stem = secretNameFor(config.name, label);
    let name = stem;
    for (let count = 2; (values.get(name) ?? value) !== value; count++) name = `${stem}_${count}`;
    values.set(name, value);
    return `\${${name}}`;
  }

  const { masked, secrets } = separateSecrets(config.launch, config.notSecret);
  const referToMarked = (text: string) =>
    text.replace(/\[secret:([^\]]*)\]/g, (whole, label: string) => {
      const value = secrets.find((secret) => secret.label === label)?.value;
      if (value === undefined) return whole;
      const scheme = AUTH_SCHEME.exec(value)?.[0] ?? '';
      return scheme + refer(label, value.slice(scheme.length));
    });

  /** A file travels further than the window does, so it also leaves out what was never marked as a secret. */
  function referToRest(text: string, key?: string): string {
    const found = findCredentials(text, key).map(({ start, end }) => ({ start, end, name: '' }));
    const spans = [...mask.find(text), ...found]
      .filter(({ start, end }) => !text.slice(start, end).includes('${'))
      .toSorted((a, b) => a.start - b.start);
    let [written, done] = ['', 0];
    for (const { start, end, name } of withoutOverlaps(spans)) {
      const isStored = secretNameProblem(name) === undefined;
      written += text.slice(done, start);
      written += isStored ? `\${${name}}` : refer(key ?? 'secret', text.slice(start, end));
      done = end;
    }
    return written + text.slice(done);
  }

  const marked = mapTexts(masked, referToMarked);
  const settings = (marked.transport === 'stdio' ? marked.env : marked.headers).map((setting) => ({
    ...setting,
    value: referToRest(setting.value, setting.name),
  }));
  const launch: Launch =
    marked.transport === 'stdio'
      ? {
          ...marked,
          command: referToRest(marked.command),
          args: mapTexts(marked.args, referToRest),
          env: settings,
        }
      : { ...marked, url: referToRest(marked.url), headers: settings };
  return { launch, values };
}

/** Undoes `withReferences` on the machine that has the values. */
export function withValues<Value>(written: Value, values: Map<string, string>): Value {
  return mapTexts(written, (text) =>
    text.replace(/\$\{(\w+)\}/g, (reference, name: string) => values.get(name) ?? reference),
  );
}

/** For text in which no reference would be filled in. */
export function withoutSecrets<Value>(value: Value, mask: Mask): Value {
  return mapTexts(value, (text) => maskCredentials(mask.text(text)));
}
