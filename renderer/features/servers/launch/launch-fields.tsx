import { secretsOf } from '#shared/upstream/launch-secrets.ts';
import { Field } from '../../../ui/field.tsx';
import { Fold } from '../../../ui/fold.tsx';
import { Input, Textarea } from '../../../ui/input.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { Checkbox } from '../../../ui/toggles.tsx';
import { readLaunch, withVariablesAsRows, type LaunchDraft } from './launch-draft.ts';
import { SecretOrSetting, SettingRows } from './setting-rows.tsx';

interface DraftProps {
  draft: LaunchDraft;
  onChange: (draft: LaunchDraft) => void;
}

/** `foundSecrets` is for a stored launch, in which they are masked already. */
export function LaunchFields({ draft, onChange, foundSecrets }: DraftProps & { foundSecrets?: string[] }) {
  const local = draft.transport === 'stdio';
  const { launch, problem, place } = readLaunch(draft);
  const inText = launch ? secretsOf(launch, []).flatMap(({ label, found }) => (found ? [label] : [])) : [];
  const found = [...new Set([...(foundSecrets ?? []), ...inText, ...draft.notSecret])].toSorted();

  return (
    <>
      <Field
        label={local ? 'Command' : 'URL'}
        hint={
          local
            ? 'As you would type it in a terminal.'
            : 'Its MCP endpoint. If it asks for a sign-in, that comes next.'
        }
        error={place === 'target' && draft.target.trim() !== '' && <SafeText text={problem} />}
      >
        <Textarea
          mono
          // oxlint-disable-next-line jsx-a11y/no-autofocus -- the page was opened to fill it
          autoFocus={!foundSecrets}
          className={local ? undefined : 'min-h-7! py-0.75!'}
          placeholder={local ? 'npx -y some-server@1.2.3 --flag' : 'https://example.com/mcp'}
          value={draft.target}
          onChange={({ target: { value, selectionEnd } }) => {
            const typed = { ...draft, target: value };
            // Further back, a variable may be half typed.
            onChange(selectionEnd === value.length ? withVariablesAsRows(typed) : typed);
          }}
        />
      </Field>
      {found.map((label) => (
        <div key={label} className="flex items-center justify-between gap-2">
          <p className="text-soft">
            <SafeText text={label} className="font-mono text-xs text-ink" /> in the{' '}
            {local ? 'command' : 'URL'} looks like a secret.
          </p>
          <SecretOrSetting
            name={label}
            secret={!draft.notSecret.includes(label)}
            onChange={(secret) => {
              const others = draft.notSecret.filter((each) => each !== label);
              onChange({ ...draft, notSecret: secret ? others : [...others, label] });
            }}
          />
        </div>
      ))}
      <SettingRows
        noun={local ? 'variable' : 'header'}
        rows={draft.rows}
        onChange={(rows) => onChange({ ...draft, rows })}
        problem={place === 'rows' ? problem : undefined}
      />
      {local ? (
        <Field label="Working folder">
          <Input
            mono
            placeholder="Its own folder"
            value={draft.cwd}
            onChange={({ target }) => onChange({ ...draft, cwd: target.value })}
          />
        </Field>
      ) : (
        <RemoteOptions draft={draft} onChange={onChange} />
      )}
    </>
  );
}

const OAUTH_FIELDS = [
  ['clientId', 'Client ID'],
  ['clientSecret', 'Client secret'],
  ['scope', 'Scopes'],
] as const;

function RemoteOptions({ draft, onChange }: DraftProps) {
  return (
    <Fold title="OAuth client and transport">
      <div className="grid grid-cols-3 gap-2.5">
        {OAUTH_FIELDS.map(([key, label]) => (
          <Field key={key} label={label}>
            <Input
              mono
              type={key === 'clientSecret' ? 'password' : 'text'}
              value={draft.oauth[key] ?? ''}
              onChange={({ target }) =>
                onChange({ ...draft, oauth: { ...draft.oauth, [key]: target.value } })
              }
            />
          </Field>
        ))}
      </div>
      <p className="mt-1.5 mb-3 text-xs text-faint">
        Only for a server that does not register clients by itself.
      </p>
      <Checkbox
        label="Use legacy SSE from the start"
        hint="Otherwise it is tried when the server refuses Streamable HTTP."
        checked={draft.transport === 'sse'}
        onChange={(sse) => onChange({ ...draft, transport: sse ? 'sse' : 'http' })}
      />
    </Fold>
  );
}
