import { useQuery } from '@tanstack/react-query';
import { clsx } from 'clsx';
import { Check } from 'lucide-react';
import { trpc } from '../../api/client.ts';
import { Logo } from '../../app/logo.tsx';
import { hrefOf, navigate } from '../../app/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { openConnectDialog } from '../connect/connect-dialog.tsx';
import { serverHref } from '../servers/addresses.ts';
import { useServers } from '../servers/server-queries.ts';

export function FirstSteps() {
  const { data: tools } = useQuery(trpc.tools.list.queryOptions());
  const { data: agents } = useQuery(trpc.agents.list.queryOptions());
  const { data: servers } = useServers();
  if (!tools || !agents || !servers) return null;

  const offered = tools.filter(({ withheld }) => withheld === null);
  const own = offered.find(({ builtIn }) => !builtIn);
  const draft = tools.find(({ state }) => state === 'DRAFT');
  const agent = agents.find(
    ({ name, hasToken, hasStdioCredential }) => hasToken || (hasStdioCredential && name !== 'default'),
  );
  const serving = servers.find(({ counts }) => counts.active > 0);
  const unreviewed = servers.find(({ counts }) => counts.awaitingReview > 0);
  const steps = [
    {
      title: 'Write a tool',
      text: own
        ? `${own.name} is published.`
        : 'A few lines of JavaScript, in a sandbox with only the access that you grant.',
      done: own !== undefined,
      action: draft ? 'Open your draft' : 'Write a tool',
      run: () => navigate(hrefOf('tools', draft?.key ?? 'new')),
    },
    {
      title: 'Add a server',
      text: serving
        ? `The server ${serving.name} is behind Gatehouse.`
        : 'Import the MCP servers that you already use, or pick one from the catalog.',
      done: serving !== undefined,
      action: unreviewed ? 'Review its tools' : 'Add a server',
      run: () => navigate(unreviewed ? serverHref(unreviewed.name) : hrefOf('servers')),
    },
    {
      title: 'Connect a client',
      text: agent
        ? `${agent.name} can connect.`
        : 'One click for Claude, Cursor, VS Code and more; a snippet for any other.',
      done: agent !== undefined,
      action: 'Connect a client',
      run: openConnectDialog,
    },
    {
      title: 'Make a first call',
      text: `Ask your agent to use ${own?.name ?? (serving ? `a tool of ${serving.name}` : (offered[0]?.name ?? 'your tool'))}. This screen then shows every call, and anything that was blocked.`,
      done: false,
    },
  ];
  // Either a tool or a server is enough to go on with.
  const next = steps.findIndex(({ done }, index) => !done && (index >= 2 || !(own ?? serving)));

  return (
    <section className="m-auto w-full max-w-xl pb-12">
      <Logo className="-ml-1 size-8" />
      <h2 className="mt-4 text-xl font-semibold tracking-tight">
        Put a gate between your agents and their tools
      </h2>
      <p className="mt-1.5 text-soft">
        Every call is checked and logged, and risky calls need your approval.
      </p>
      <ol aria-label="First steps" className="mt-6 divide-y rounded-xl border">
        {steps.map(({ title, text, done, action, run }, index) => (
          <li key={title} className="flex items-center gap-3.5 p-4">
            <span
              className={clsx(
                'grid size-6 shrink-0 place-items-center rounded-full text-xs font-medium',
                done ? 'bg-l1-fill/15 text-ok' : 'border border-line-strong text-soft',
              )}
            >
              {done ? <Check role="img" aria-label="Done" strokeWidth={2.5} /> : index + 1}
            </span>
            <div className="min-w-0 flex-1">
              <h3 className="font-medium">{title}</h3>
              <SafeText text={text} className="text-faint wrap-anywhere" />
            </div>
            {run && !done && (
              <Button variant={index === next ? 'primary' : 'secondary'} className="w-32" onClick={run}>
                {action}
              </Button>
            )}
          </li>
        ))}
      </ol>
    </section>
  );
}
