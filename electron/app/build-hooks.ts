import { ClientCalls } from '../api/hooks/client-calls.ts';
import { Exec } from '../api/hooks/exec.ts';
import { Hooks } from '../api/hooks/hooks.ts';
import { Lifecycle } from '../api/hooks/lifecycle.ts';
import { SandboxedCommands } from '../api/hooks/sandboxed-commands.ts';
import type { Changes } from '../base/changes.ts';
import type { ToolSource } from '../gate/call.ts';
import type { Gate } from '../gate/gate.ts';
import type { OutputFilter } from '../gate/output/filter.ts';
import type { ProtectedChanges } from '../gate/sandbox/protected-changes.ts';
import type { OsSandbox } from '../runtime/sandbox/os-sandbox.ts';
import { Shells } from '../runtime/shell/shells.ts';
import type { Agents } from '../state/agents/agents.ts';
import type { Pause } from '../state/agents/pause.ts';
import type { ClientConversations } from '../state/exposure/client-conversations.ts';
import type { Conversations } from '../state/exposure/conversations.ts';
import type { Exposures } from '../state/exposure/exposures.ts';

interface HookInputs {
  installation: string;
  gate: Gate;
  filter: OutputFilter;
  tools: ToolSource;
  sandbox: OsSandbox;
  protectedChanges: ProtectedChanges;
  agents: Agents;
  clientConversations: ClientConversations;
  conversations: Conversations;
  exposures: Exposures;
  pause: Pause;
  changes: Changes;
}

/** What answers clients' hooks and `gatehouse exec`. Only a listening host has it. */
export function buildHooks(inputs: HookInputs) {
  const {
    installation,
    gate,
    filter,
    tools,
    sandbox,
    protectedChanges,
    agents,
    clientConversations,
    exposures,
  } = inputs;
  const shells = new Shells(sandbox);
  const commands = new SandboxedCommands(sandbox.dataFolder, shells, filter, protectedChanges);
  const calls = new ClientCalls({ gate, filter, sandbox, shells, commands, installation });
  const lifecycle = new Lifecycle(clientConversations, inputs.conversations, sandbox);
  // What a command left running ends with its conversation or its agent, and on a pause.
  const stopListening = inputs.changes.listen(['agents'], () => {
    void shells.closeWhere((id) => inputs.pause.on || clientConversations.find(id)?.isOpen !== true);
  });
  return {
    hooks: new Hooks({ agents, clientConversations, lifecycle, calls, exposures, tools, sandbox }),
    exec: new Exec(gate, sandbox, protectedChanges),
    async [Symbol.asyncDispose]() {
      stopListening();
      calls.abandonWhere(() => true);
      commands.close();
      await shells.close();
    },
  };
}
