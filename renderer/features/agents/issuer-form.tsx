import { useMutation, useQuery } from '@tanstack/react-query';
import { useState, type ChangeEvent } from 'react';
import { issuerSchema, type Issuer } from '#shared/issuer.ts';
import { api, trpc } from '../../api/client.ts';
import { useTyped } from '../../api/unsaved.ts';
import { Button } from '../../ui/button.tsx';
import { useEdits } from '../../ui/edits.ts';
import { Field } from '../../ui/field.tsx';
import { Input } from '../../ui/input.tsx';
import { Notice } from '../../ui/notice.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { toast } from '../../ui/toast.tsx';
import { Switch } from '../../ui/toggles.tsx';
import { useAgents } from './agent-status.ts';

export function IssuerForm({ stored, onDone }: { stored: Issuer | null; onDone: () => void }) {
  const { data: status } = useQuery(trpc.host.status.queryOptions());
  const mapped = (useAgents().data ?? []).filter(({ subjects }) => subjects.length > 0);
  const [typed, setTyped] = useTyped<{ issuer?: string; audience?: string; jwksUri?: string }>('issuer', {});
  const [ignoreScopes, setIgnoreScopes] = useEdits('issuer scopes', stored?.ignoreScopes ?? false);
  const [tried, setTried] = useState(false);

  const { issuer = stored?.issuer ?? '', audience = stored?.audience ?? '' } = typed;
  // One issuer's keys must not go on to vouch for another.
  const { jwksUri = issuer.trim() === stored?.issuer ? stored.jwksUri : '' } = typed;
  const parsed = issuerSchema.safeParse({
    issuer: issuer.trim(),
    audience: audience.trim() || null,
    jwksUri: jwksUri.trim() || null,
    ignoreScopes,
  });
  const save = useMutation(
    trpc.issuer.set.mutationOptions({
      meta: { showsOwnError: true },
      onSuccess: (saved) => finish(`Access tokens from ${saved.issuer} are accepted.`),
    }),
  );
  const remove = useMutation({
    mutationFn: () => api.issuer.remove.mutate(),
    onSuccess: () => finish('Inbound OAuth is off.'),
  });

  function finish(message: string) {
    toast.done(message);
    onDone();
  }
  const edit = (field: keyof typeof typed) => (event: ChangeEvent<HTMLInputElement>) => {
    setTyped({ ...typed, [field]: event.target.value });
    save.reset();
  };
  const problemOf = (field: keyof typeof typed) => {
    const issue = parsed.error?.issues.find(({ path }) => path[0] === field);
    return tried && issue && `This is not valid: ${issue.message}.`;
  };

  return (
    <form
      className="flex flex-col gap-3.5"
      onSubmit={(event) => {
        event.preventDefault();
        setTried(true);
        if (parsed.success) save.mutate(parsed.data);
      }}
    >
      <Field
        label="Issuer"
        hint="Must match the iss claim of its tokens exactly."
        error={problemOf('issuer')}
      >
        <Input mono placeholder="https://login.example.com" value={issuer} onChange={edit('issuer')} />
      </Field>
      <Field label="Audience" hint="Tokens for any other audience are refused. Defaults to the MCP address.">
        <Input mono placeholder={status?.mcpUrl} value={audience} onChange={edit('audience')} />
      </Field>
      <Field
        label="Signing keys (JWKS address)"
        hint="Leave it empty to use the issuer’s metadata."
        error={problemOf('jwksUri')}
      >
        <Input mono value={jwksUri} onChange={edit('jwksUri')} />
      </Field>
      <Switch
        label="Ignore a token’s scopes"
        hint="For an issuer whose scopes are not like github:read. A token then gets its agent’s whole profile."
        checked={ignoreScopes}
        onChange={setIgnoreScopes}
      />
      {mapped.length === 0 ? (
        <Notice>
          No agent lists a subject yet, so every access token is refused. Add subjects to a profile.
        </Notice>
      ) : (
        <Notice tone="warn" title="Whoever can sign as this issuer can act as these agents">
          {mapped.map(({ name, subjects }) => (
            <SafeText key={name} text={`${name}, for ${subjects.join(', ')}`} className="block" />
          ))}
        </Notice>
      )}
      {save.error && (
        <Notice tone="danger">
          <SafeText text={save.error.message} />
        </Notice>
      )}
      <div className="flex justify-end gap-2">
        {stored && (
          <Button
            variant="danger"
            className="mr-auto"
            busy={remove.isPending}
            onClick={() => remove.mutate()}
          >
            Turn off
          </Button>
        )}
        <Button onClick={onDone}>Cancel</Button>
        <Button type="submit" variant="primary" busy={save.isPending}>
          Trust this issuer
        </Button>
      </div>
    </form>
  );
}
