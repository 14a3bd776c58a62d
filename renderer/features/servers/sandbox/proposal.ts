import { keepPreviousData, skipToken, useQuery } from '@tanstack/react-query';
import { describeGrants, type SandboxView } from '#shared/program-grants.ts';
import type { Launch, ServerConfig } from '#shared/upstream/server-config.ts';
import { trpc } from '../../../api/client.ts';

/** A launch can hold secrets, and what its paths lead to can change, so no answer is kept. */
const UNCACHED = { gcTime: 0, placeholderData: keepPreviousData };

/** What the host would grant a new server. With `lacksFolder`, a folder that is still to be filled in counts too. */
export function useProposal(launch: Launch | undefined, lacksFolder = false) {
  const isProgram = launch?.transport === 'stdio';
  const { data, error } = useQuery(
    trpc.servers.propose.queryOptions(isProgram ? { name: 'new', launch } : skipToken, UNCACHED),
  );
  const sandbox = isProgram ? data : undefined;
  return {
    sandbox: sandbox?.enforced && lacksFolder ? withChosenFolder(sandbox) : sandbox,
    /** Until it is, a program's level would come out too low. */
    isKnown: !isProgram || sandbox !== undefined,
    problem: error?.message,
  };
}

/** What a stored server would be granted once `config` is saved. */
export function useProposedUpdate(config: ServerConfig | undefined) {
  const { data, error } = useQuery(trpc.servers.proposeUpdate.queryOptions(config ?? skipToken, UNCACHED));
  return { sandbox: config && data, problem: error?.message };
}

function withChosenFolder(sandbox: SandboxView): SandboxView {
  const grants = { ...sandbox, write: [...sandbox.write, 'the folder that you choose'] };
  return { ...grants, summary: describeGrants({ ...grants, enabled: true }, '~') };
}
