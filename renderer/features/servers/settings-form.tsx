import { useMutation } from '@tanstack/react-query';
import { diffFields } from '#shared/field-diff.ts';
import { describeLaunch } from '#shared/upstream/command-line.ts';
import { serverRiskOf } from '#shared/upstream/risk/server-risk.ts';
import type { ServerConfig } from '#shared/upstream/server-config.ts';
import type { ServerView } from '#shared/upstream/server-views.ts';
import { trpc } from '../../api/client.ts';
import { useUnsaved } from '../../api/unsaved.ts';
import { Button } from '../../ui/button.tsx';
import { withEdits, type Edited } from '../../ui/edits.ts';
import { Field } from '../../ui/field.tsx';
import { FormGroup } from '../../ui/form-group.tsx';
import { Textarea } from '../../ui/input.tsx';
import { RiskChip } from '../../ui/risk-chip.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { toast } from '../../ui/toast.tsx';
import { Switch } from '../../ui/toggles.tsx';
import { draftOf, readLaunch, type LaunchDraft } from './launch/launch-draft.ts';
import { LaunchFields } from './launch/launch-fields.tsx';
import { useProposedUpdate } from './sandbox/proposal.ts';
import { showServer } from './server-queries.ts';
import { riskOf } from './server-status.ts';
import { SWITCH_WORDS, SWITCHES, type SwitchName } from './switches.ts';

/** Only what was touched, so that a change made elsewhere meanwhile is not undone. */
type Edits = Partial<Record<SwitchName, boolean> & { launch: Edited<LaunchDraft>; roots: Edited<string[]> }>;

export function SettingsForm({ server }: { server: ServerView }) {
  const stored = server.config;
  const [edits = {}, setEdits] = useUnsaved<Edits>(`server settings ${server.name}`);
  const update = useMutation(
    trpc.servers.update.mutationOptions({
      gcTime: 0,
      meta: { showsOwnError: true },
      onSuccess(saved) {
        showServer(saved);
        setEdits(undefined);
        toast.done(`Saved the settings of ${saved.name}.`);
      },
    }),
  );
  // Changed there and back, a field is untouched again.
  const edit = (change: Edits) => {
    const touched = Object.entries({ ...edits, ...change }).filter(([name, field]) =>
      typeof field === 'boolean'
        ? field !== stored[name as SwitchName]
        : diffFields(field.basis, field.value).length > 0,
    );
    setEdits(touched.length > 0 ? Object.fromEntries(touched) : undefined);
    update.reset();
  };

  const { launch: editedLaunch, roots: editedRoots, ...switches } = edits;
  const storedDraft = draftOf(stored);
  // A program's variables must not turn into a URL's headers.
  const draft =
    editedLaunch && editedLaunch.value.transport !== storedDraft.transport
      ? editedLaunch.value
      : withEdits(storedDraft, editedLaunch);
  const roots = withEdits(stored.roots, editedRoots);
  const { launch, problem } = readLaunch(draft, stored.launch);
  const config: ServerConfig = {
    ...stored,
    ...switches,
    launch: launch ?? stored.launch,
    notSecret: draft.notSecret,
    roots: roots.map((line) => line.trim()).filter(Boolean),
  };
  const dirty = !launch || diffFields(stored, config).length > 0;
  const moved = describeLaunch(config.launch) !== describeLaunch(stored.launch);
  const relative = edits.roots && config.roots.find((root) => !/^(?:[\\/]|[a-z]:[\\/])/i.test(root));
  const valid = launch !== undefined && !relative;
  const isProgram = config.launch.transport === 'stdio';
  const { sandbox = server.sandbox } = useProposedUpdate(dirty && valid && isProgram ? config : undefined);
  const error =
    problem ?? (relative ? `The root ${relative} is not an absolute path.` : update.error?.message);

  return (
    <form
      className="flex min-h-full flex-col"
      onSubmit={(event) => {
        event.preventDefault();
        if (valid && dirty) update.mutate({ config, basis: stored });
      }}
    >
      <div className="max-w-3xl flex-1">
        <FormGroup title="Launch">
          <LaunchFields
            draft={draft}
            onChange={(changed) => edit({ launch: { basis: storedDraft, value: changed } })}
            foundSecrets={server.foundSecrets}
          />
          <Field
            label="Roots"
            hint="The folders that it is told it may work in: absolute paths, one on each line. A program is also granted them in its sandbox."
          >
            <Textarea
              mono
              className="min-h-7! py-0.75!"
              value={roots.join('\n')}
              onChange={({ target }) =>
                edit({ roots: { basis: stored.roots, value: target.value.split('\n') } })
              }
            />
          </Field>
        </FormGroup>
        <FormGroup title="Behaviour and trust">
          {SWITCHES.filter((name) => name !== 'vouched' || draft.transport !== 'stdio').map((name) => (
            <Switch
              key={name}
              {...SWITCH_WORDS[name]}
              checked={config[name]}
              onChange={(on) => edit({ [name]: on })}
            />
          ))}
        </FormGroup>
      </div>
      {(dirty || Object.keys(edits).length > 0) && (
        <div className="sticky bottom-0 flex items-center gap-2 border-t bg-sunken px-4 py-2.5">
          <RiskChip
            risk={riskOf(serverRiskOf({ ...config, sandbox, oauthScopes: server.status.oauthScopes }))}
          />
          <p role="status" className="mr-auto text-xs text-soft">
            {error ? (
              <SafeText text={error} className="text-danger" />
            ) : (
              <>
                {moved &&
                  'Saving restarts the server with the new settings. Its tools are withheld until you accept them again.'}
                {isProgram && sandbox.summary !== server.sandbox.summary && (
                  <SafeText text={sandbox.summary} className="block wrap-anywhere" />
                )}
              </>
            )}
          </p>
          <Button onClick={() => setEdits(undefined)}>Discard</Button>
          <Button type="submit" variant="primary" disabled={!valid || !dirty} busy={update.isPending}>
            Save
          </Button>
        </div>
      )}
    </form>
  );
}
