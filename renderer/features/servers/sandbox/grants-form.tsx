import { useMutation } from '@tanstack/react-query';
import { diffFields } from '#shared/field-diff.ts';
import { GRANT_KINDS, hostSchema, type GrantKind, type ProgramGrants } from '#shared/program-grants.ts';
import { serverRiskOf } from '#shared/upstream/risk/server-risk.ts';
import type { ServerView } from '#shared/upstream/server-views.ts';
import { trpc } from '../../../api/client.ts';
import { useUnsaved } from '../../../api/unsaved.ts';
import { Button } from '../../../ui/button.tsx';
import { withEdits, type Edited } from '../../../ui/edits.ts';
import { Field } from '../../../ui/field.tsx';
import { FormGroup } from '../../../ui/form-group.tsx';
import { RiskChip } from '../../../ui/risk-chip.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { toast } from '../../../ui/toast.tsx';
import { Switch } from '../../../ui/toggles.tsx';
import { ListInput } from '../../tools/forms/list-input.tsx';
import { showServer } from '../server-queries.ts';
import { riskOf } from '../server-status.ts';
import { useProposedUpdate } from './proposal.ts';

const FIELDS: Record<GrantKind, { label: string; hint?: string }> = {
  read: { label: 'Read' },
  write: {
    label: 'Read and write',
    hint: 'A change to a protected file, such as a git hook or CLAUDE.md, still needs approval.',
  },
  hosts: {
    label: 'Hosts',
    hint: 'Such as api.github.com, localhost:3000, *.example.com or *. A connection to any other host needs approval.',
  },
  secretFiles: {
    label: 'Secret files',
    hint: 'Keys, logins and .env files are unreadable, even inside a granted folder, unless you name them here.',
  },
};

export function GrantsForm({ server }: { server: ServerView }) {
  const stored = server.config;
  const [edited, setEdited] = useUnsaved<Edited<ProgramGrants>>(`server sandbox ${server.name}`);
  const update = useMutation(
    trpc.servers.update.mutationOptions({
      meta: { showsOwnError: true },
      onSuccess(saved) {
        showServer(saved);
        setEdited(undefined);
        toast.done(`Saved the grants of ${saved.name}.`);
      },
    }),
  );
  const grants = withEdits(stored.sandbox, edited);
  const edit = (change: Partial<ProgramGrants>) => {
    const value = { ...grants, ...change };
    setEdited(diffFields(stored.sandbox, value).length > 0 ? { basis: stored.sandbox, value } : undefined);
    update.reset();
  };

  const config = { ...stored, sandbox: grants };
  const dirty = diffFields(stored.sandbox, grants).length > 0;
  const wellFormed = GRANT_KINDS.every((kind) => !problemIn(kind, grants[kind]));
  const { sandbox, problem } = useProposedUpdate(dirty && wellFormed ? config : undefined);
  const error = problem ?? update.error?.message;
  const valid = wellFormed && !problem;

  return (
    <form
      className="flex flex-1 flex-col"
      onSubmit={(event) => {
        event.preventDefault();
        if (valid && dirty) update.mutate({ config, basis: stored });
      }}
    >
      <div className="max-w-3xl flex-1">
        <FormGroup
          title={grants.wide ? 'Extra grants' : 'Grants'}
          hint={`One on each line. ${grants.wide ? 'These add to its wide access, and stay when you narrow it.' : 'It always has system folders, its own package and a private home folder.'}`}
        >
          {GRANT_KINDS.map((kind) => (
            <Field key={kind} {...FIELDS[kind]} error={problemIn(kind, grants[kind])}>
              <ListInput
                mono
                onePerLine
                hosts={kind === 'hosts'}
                placeholder="None"
                value={grants[kind]}
                onChange={(values) => edit({ [kind]: values })}
              />
            </Field>
          ))}
          <Switch
            label="Run it in the sandbox"
            hint="Without it, the server has all of your rights, and each of its tools is at least L4."
            checked={grants.enabled}
            onChange={(enabled) => edit({ enabled })}
          />
        </FormGroup>
      </div>
      {dirty && (
        <div className="sticky bottom-0 flex items-center gap-2 border-t bg-sunken px-4 py-2.5">
          {sandbox && <RiskChip risk={riskOf(serverRiskOf({ ...config, sandbox, oauthScopes: null }))} />}
          <p role="status" className="mr-auto min-w-0 text-xs text-soft wrap-anywhere">
            {error ? (
              <SafeText text={error} className="text-danger" />
            ) : (
              sandbox && <SafeText text={`${sandbox.summary} Saving restarts the server.`} />
            )}
          </p>
          <Button onClick={() => setEdited(undefined)}>Discard</Button>
          <Button type="submit" variant="primary" disabled={!valid} busy={update.isPending}>
            Save
          </Button>
        </div>
      )}
    </form>
  );
}

function problemIn(kind: GrantKind, values: string[]): string | undefined {
  if (kind === 'hosts') {
    const wrong = values.find((host) => !hostSchema.safeParse(host).success);
    return wrong && `${wrong} is not a host. Give a name with no scheme or path, such as api.github.com.`;
  }
  const relative = values.find((path) => !/^(?:[\\/]|~(?:$|[\\/])|[a-z]:[\\/])/i.test(path));
  return relative && `${relative} is not an absolute path. Start it with / or ~/.`;
}
