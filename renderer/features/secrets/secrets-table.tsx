import { useQuery } from '@tanstack/react-query';
import { Trash2 } from 'lucide-react';
import { usersOfSecret } from '#shared/secret-users.ts';
import type { SecretView } from '#shared/tool-views.ts';
import { trpc } from '../../api/client.ts';
import { hrefOf } from '../../app/navigation.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { serverHref } from '../servers/addresses.ts';
import { SourceBadge } from './source-badge.tsx';

interface SecretsTableProps {
  secrets: SecretView[];
  onSet: (name: string) => void;
  onRemove: (secret: SecretView) => void;
}

/** Missing ones come first, since they keep a tool from its agents. */
export function SecretsTable({ secrets, onSet, onRemove }: SecretsTableProps) {
  const { data: tools = [] } = useQuery(trpc.tools.list.queryOptions());
  const sorted = secrets.toSorted((a, b) => Number(a.source !== null) - Number(b.source !== null));
  return (
    <div className="overflow-hidden rounded-lg border">
      <table className="w-full text-left [&_td]:px-3 [&_td]:py-2 [&_th]:px-3 [&_th]:py-2">
        <thead className="bg-sunken text-xs text-faint [&_th]:font-medium">
          <tr>
            <th>Name</th>
            <th>Source</th>
            <th>Used by</th>
            <th>Changed</th>
            <th>
              <span className="sr-only">Actions</span>
            </th>
          </tr>
        </thead>
        <tbody>
          {sorted.map((secret) => {
            const { name, source, usedBy, usedByServers, usedByTelemetry, usedBySharedStore, updatedAt } =
              secret;
            const verb = source === 'vault' ? 'Replace' : 'Set';
            return (
              <tr key={name} className="border-t">
                <th scope="row" className="font-mono text-xs font-medium wrap-anywhere">
                  {name}
                </th>
                <td>
                  <SourceBadge source={source} />
                </td>
                <td>
                  <div className="flex flex-wrap gap-x-3 wrap-anywhere">
                    {usersOfSecret(secret).length === 0 && <span className="text-faint">Nothing</span>}
                    {usedBy.map((tool, index) => (
                      <a
                        key={index}
                        className="link"
                        href={hrefOf('tools', tools.find((each) => each.name === tool)?.key)}
                      >
                        <SafeText text={tool || 'Untitled'} />
                      </a>
                    ))}
                    {usedByServers.map((server) => (
                      <a key={server} className="link" href={serverHref(server, 'settings')}>
                        <SafeText text={`Server ${server}`} />
                      </a>
                    ))}
                    {usedByTelemetry && (
                      <a className="link" href={hrefOf('settings', 'telemetry')}>
                        Telemetry
                      </a>
                    )}
                    {usedBySharedStore && (
                      <a className="link" href={hrefOf('settings', 'limits')}>
                        Shared store
                      </a>
                    )}
                  </div>
                </td>
                <td className="whitespace-nowrap text-faint">
                  {updatedAt !== null && <RelativeTime at={updatedAt} />}
                </td>
                <td>
                  <div className="ml-auto grid w-fit grid-cols-[auto_1.5rem] gap-1">
                    <Button size="sm" aria-label={`${verb} ${name}`} onClick={() => onSet(name)}>
                      {verb}
                    </Button>
                    {updatedAt !== null && (
                      <IconButton
                        size="sm"
                        icon={Trash2}
                        label={`Remove ${name}`}
                        onClick={() => onRemove(secret)}
                      />
                    )}
                  </div>
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
