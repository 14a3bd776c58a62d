import { join } from 'node:path';
import { installed, launchOf } from './confined.ts';
import { startTestHost } from './host.ts';
import { userMachine } from './probe.ts';
import { addAcceptedServer, referenceLaunch } from './servers.ts';

/** A user's machine on default settings, with an agent, and a person who answers each prompt at once. */
export async function startWorking({ machine = userMachine(), profile, agentName = 'coder' } = {}) {
  const host = await startTestHost({ home: join(machine.user, '.gatehouse') });
  const agent = await host.connect({ name: agentName, trustedStart: false, ...profile });
  const { approvals, agents } = host.control;
  const onProject = { write: [machine.project] };
  const configs = {
    files: { launch: referenceLaunch('filesystem', machine.project) },
    memory: { launch: referenceLaunch('memory') },
    git: {
      launch: launchOf([process.execPath, installed('@cyanheads/git-mcp-server/dist/index.js')]),
      sandbox: onProject,
    },
    shell: {
      launch: launchOf([process.execPath, installed('mcp-server-commands/build/index.js')]),
      sandbox: onProject,
    },
  };

  async function answerWaiting(answer, asked) {
    for (const prompt of await approvals.list.query()) {
      if (prompt.state !== 'waiting') continue;
      asked.push(prompt);
      const { id, allowance } = prompt;
      if (answer === 'allow' && allowance) await approvals.allow.mutate({ id, length: 'conversation' });
      else await approvals.decide.mutate({ id, approve: answer !== 'deny' });
    }
  }

  return {
    ...machine,
    host,
    agent,
    add: (...names) => Promise.all(names.map((name) => addAcceptedServer(host, { name, ...configs[name] }))),
    reset: () => agents.clearExposure.mutate({ name: agentName }),

    /** `answer` is `allow` (for the conversation, where that is offered), `once` or `deny`. */
    call: async (name, args, answer = 'deny') => {
      const asked = [];
      const running = agent.call(name, args).catch(({ message }) => ({ outcome: 'error', text: message }));
      const tick = () => new Promise((resolve) => void setTimeout(resolve, 40));
      while (!(await Promise.race([running, tick()]))) await answerWaiting(answer, asked);
      await answerWaiting(answer, asked);
      return { ...(await running), asked, reasons: asked.flatMap(({ reasons }) => reasons).join(' ') };
    },
  };
}
