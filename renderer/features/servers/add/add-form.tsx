import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { freeName, tidyName } from '#shared/upstream/client-config/names.ts';
import { separateSecrets } from '#shared/upstream/launch-secrets.ts';
import { serverRiskOf } from '#shared/upstream/risk/server-risk.ts';
import {
  serverConfigSchema,
  serverNameSchema,
  type Launch,
  type ServerConfig,
} from '#shared/upstream/server-config.ts';
import { describeProgress } from '#shared/upstream/status-text.ts';
import { trpc } from '../../../api/client.ts';
import { useTyped } from '../../../api/unsaved.ts';
import { hrefOf, navigate } from '../../../app/navigation.ts';
import { Button } from '../../../ui/button.tsx';
import { Field } from '../../../ui/field.tsx';
import { Input } from '../../../ui/input.tsx';
import { Kbd } from '../../../ui/kbd.tsx';
import { RiskChip, RiskReasons } from '../../../ui/risk-chip.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { ScrollArea } from '../../../ui/scroll-area.tsx';
import { Section } from '../../../ui/section.tsx';
import { Switch } from '../../../ui/toggles.tsx';
import { serverHref } from '../addresses.ts';
import { LaunchPreview } from '../launch/launch-preview.tsx';
import { PaneHeader } from '../pane-header.tsx';
import { GrantsSummary } from '../sandbox/grants-summary.tsx';
import { useProposal } from '../sandbox/proposal.ts';
import { showServer, useServers } from '../server-queries.ts';
import { riskOf } from '../server-status.ts';
import { SWITCH_WORDS } from '../switches.ts';

interface AddFormProps {
  title: string;
  proposedName: string;
  /** Undefined while what is typed cannot be read. */
  launch: Launch | undefined;
  /** What is still to be filled in. */
  lacking?: string | undefined;
  /** A folder is among that, and will be granted. */
  lacksFolder?: boolean;
  options: Partial<ServerConfig>;
  /** It was added, or cancelled. */
  onDone?: () => void;
  /** The fields that make the launch. */
  children: ReactNode;
}

/** The name, the chip and the whole launch. Its button is the approval. */
export function AddForm({
  title,
  proposedName,
  launch,
  lacking,
  lacksFolder,
  options,
  onDone,
  children,
}: AddFormProps) {
  const { data: servers = [] } = useServers();
  // As they were at first: this server is among them as soon as it is starting.
  const [taken] = useState(() => new Set(servers.map(({ name }) => name.toLowerCase())));
  const [typedName, setTypedName] = useTyped<string | undefined>(`name in ${title}`, undefined);
  const [vouched, setVouched] = useState(false);
  const add = useMutation(
    trpc.servers.add.mutationOptions({
      gcTime: 0,
      onSuccess(added) {
        showServer(added);
        onDone?.();
      },
    }),
  );

  const shownName = typedName ?? (proposedName && freeName(tidyName(proposedName), taken));
  const name = shownName.trim();
  const nameProblem = taken.has(name.toLowerCase())
    ? 'A server with this name already exists'
    : serverNameSchema.safeParse(name).error?.issues[0]?.message;
  const unvouched = launch && serverRiskOf({ launch, vouched: false, oauthScopes: null });
  const unknown = unvouched?.reasons.some(({ mark }) => mark === 'floor') === true;
  const { sandbox, isKnown, problem } = useProposal(launch, lacksFolder);
  const risk = launch && isKnown && serverRiskOf({ launch, vouched, oauthScopes: null, sandbox });
  const status = servers.find((server) => server.name === name)?.status;
  const scanning = status?.scan && describeProgress(status, 0);
  const ready = launch && !lacking && !nameProblem;

  function submit() {
    if (!ready || add.isPending) return;
    const config = serverConfigSchema.parse({ ...options, name, launch, vouched: vouched && unknown });
    add.mutate({ config, start: true }, { onSuccess: () => navigate(serverHref(name), { replace: true }) });
  }

  return (
    <>
      <PaneHeader title={title}>{risk && <RiskChip size="lg" risk={riskOf(risk)} />}</PaneHeader>
      {/* oxlint-disable-next-line jsx-a11y/no-static-element-interactions -- keys from the fields inside */}
      <div
        className="min-h-0 flex-1 overflow-y-auto"
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
          event.preventDefault();
          submit();
        }}
      >
        <div className="mx-auto flex max-w-2xl flex-col gap-4 px-6 py-5">
          {children}
          <Field
            label="Name"
            hint={`Agents see its tools as ${name || 'NAME'}_TOOL. It cannot be changed later.`}
            error={typedName !== undefined && nameProblem}
          >
            <Input
              className="max-w-64"
              value={shownName}
              onChange={({ target }) => setTypedName(target.value)}
            />
          </Field>
          {unknown && <Switch {...SWITCH_WORDS.vouched} checked={vouched} onChange={setVouched} />}
          {risk && (
            <Section title="Why this level">
              <RiskReasons reasons={risk.reasons} />
            </Section>
          )}
        </div>
      </div>
      {/* The launch stays in view beside the button, however long the form is. */}
      <div className="shrink-0 border-t">
        <div className="mx-auto flex max-w-2xl flex-col gap-2.5 px-6 py-3">
          {launch && (
            <ScrollArea label="How it starts" className="max-h-[35vh]">
              <LaunchPreview launch={separateSecrets(launch, options.notSecret ?? []).masked} />
              {sandbox && <GrantsSummary sandbox={sandbox} className="mt-2" />}
            </ScrollArea>
          )}
          <div className="flex items-center gap-2">
            <p role="status" className="mr-auto text-xs text-faint">
              <SafeText
                text={
                  add.isPending
                    ? (scanning ?? 'Starting. A first download can take a minute.')
                    : (lacking ?? problem ?? 'No agent can use it until you accept its tools.')
                }
              />
            </p>
            <Button
              onClick={() => {
                if (!add.isPending) onDone?.();
                navigate(hrefOf('servers'));
              }}
            >
              {add.isPending ? 'Close' : 'Cancel'}
            </Button>
            <Button variant="primary" disabled={!ready} busy={add.isPending} onClick={submit}>
              Add and start <Kbd keys="Mod Enter" />
            </Button>
          </div>
        </div>
      </div>
    </>
  );
}
