import type { Arguments } from '#shared/tool-definition.ts';
import { realPathOf } from '../../base/real-path.ts';
import { clientToolOf, type ClientToolCall } from '../../gate/client-tools/client-tool.ts';
import { describeAction, describeGrep, secretsSearchedBy } from '../../gate/client-tools/describe-action.ts';
import { describeCommand, describeSandboxedCommand } from '../../gate/client-tools/describe-command.ts';
import { Place } from '../../gate/client-tools/place.ts';
import { obstacleTo } from '../../policy/reach.ts';
import type { OsSandbox } from '../../runtime/sandbox/os-sandbox.ts';
import { shellSetupFor } from '../../runtime/shell/project.ts';
import type { ShellSetup } from '../../runtime/shell/shell.ts';
import type { OpenCall } from './open-call.ts';
import { syntaxProblemsIn, type SandboxedCommands } from './sandboxed-commands.ts';
import { ensureWatchedFolders } from './watched-folders.ts';

const UNSANDBOXED = 'GATEHOUSE_SANDBOX=off';
const ADVICE = `If the task needs it, run the command again with ${UNSANDBOXED} in front. That asks the user to let it run outside the sandbox.`;
const WANTS_OUT = new RegExp(`(?:^|[;&|(\\n])\\s*${UNSANDBOXED} `);
/** What an agent would otherwise have to find out by failing. */
export const SANDBOX_NOTICE = `Gatehouse runs your shell commands in an OS sandbox. They can write only this project, cannot read .env or use the user's logins, and have a /tmp that your file tools do not see. Variables do not last from one command to the next. For a command that needs more, put ${UNSANDBOXED} in front, which asks the user.`;

export interface DescribingParts {
  sandbox: OsSandbox;
  commands: SandboxedCommands;
  installation: string;
}

export interface DescribedCall extends ClientToolCall {
  place: Place;
  /** Set for a command that is to run in the sandbox. */
  setup?: ShellSetup;
  /** Set if the client is to run it with another input. */
  input?: Arguments | undefined;
}

/** Works out what the gate is to judge a call as, given what its client's hooks can change. */
export async function describeCall(parts: DescribingParts, open: OpenCall): Promise<DescribedCall> {
  const { protocol, conversation, principal } = open.reporter;
  const { action, input, name } = open.event;
  const place = placeOf(parts, open);
  if (action.kind === 'grep') {
    const secrets = await secretsSearchedBy(action, place);
    const narrowed =
      secrets.length > 0 && place.holds(action.path) ? protocol.leaveOut?.(input, secrets) : undefined;
    return { ...describeGrep(action, narrowed ? [] : secrets, place), place, input: narrowed };
  }
  if (action.kind !== 'shell') return { ...describeAction(action, input, place), place };

  const { sandbox, commands } = parts;
  const { command, keep, isPosix = process.platform !== 'win32' } = action;
  const unchanged = async () => ({
    ...(await describeCommand({ ...action, isPosix }, place, conversation.env.PATH)),
    place,
  });
  const kept = keep && (await unchanged());
  if (kept && (keep === 'all' || kept.kind === 'read_file')) return kept;
  const isWanted = protocol.canChangeCommands && isPosix && !WANTS_OUT.test(command);
  if (isWanted && place.project !== undefined && sandbox.problem === undefined) {
    const setup = shellSetupFor(place.project, conversation.env, sandbox, { readOnly: place.ownProgram });
    const args = { command, cwd: commands.folderFor(open, place.cwd) };
    const call = describeSandboxedCommand(args, setup.grants.write, ADVICE);
    // An agent that may not run commands can still read with them.
    if (!obstacleTo(clientToolOf(name, call, place.project), principal.profile)) {
      const problems = protocol.pastesCommands ? await syntaxProblemsIn(command) : [];
      const watched = protocol.watchedFolder
        ? ensureWatchedFolders(protocol.watchedFolder, place.project, conversation.folder)
        : [];
      const readOnly = [...new Set([...watched, ...setup.readOnly])];
      return { ...call, place, setup: { ...setup, readOnly }, problems };
    }
  }
  return unchanged();
}

function placeOf({ sandbox, installation }: DescribingParts, { reporter, event }: OpenCall): Place {
  const { project: found } = reporter.conversation;
  // If it is a link now, a command may have put that there.
  const project = found !== null && realPathOf(found) === found ? found : undefined;
  const placeAt = (cwd: string) => new Place({ sandbox, installation, project, cwd });
  const { action, cwd } = event;
  if (action.kind !== 'shell' || action.cwd === undefined) return placeAt(cwd);
  return placeAt(realPathOf(placeAt(cwd).absolute(action.cwd)));
}
