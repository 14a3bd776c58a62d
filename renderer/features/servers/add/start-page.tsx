import { Globe, Import, SquareTerminal } from 'lucide-react';
import { useState } from 'react';
import type { CatalogEntry } from '#shared/upstream/catalog/catalog-entry.ts';
import { launchFrom, SERVER_CATALOG } from '#shared/upstream/catalog/server-catalog.ts';
import { serverRiskOf } from '#shared/upstream/risk/server-risk.ts';
import { SearchInput } from '../../../ui/input.tsx';
import { RiskChip } from '../../../ui/risk-chip.tsx';
import { ScrollArea } from '../../../ui/scroll-area.tsx';
import { addHref, catalogHref, MOVE_IN_HREF } from '../addresses.ts';
import { useProposal } from '../sandbox/proposal.ts';
import { riskOf } from '../server-status.ts';

const CARD = 'rounded-lg border p-3 transition-colors hover:border-line-strong hover:bg-hover';

const WAYS = [
  { href: MOVE_IN_HREF, Icon: Import, title: 'Import', text: 'The servers that your clients use today.' },
  {
    href: addHref('command'),
    Icon: SquareTerminal,
    title: 'By command',
    text: 'A program that runs on this machine.',
  },
  { href: addHref('url'), Icon: Globe, title: 'By URL', text: 'A hosted server, with a key or a sign-in.' },
];

export function StartPage() {
  const [typed, setTyped] = useState('');
  const words = typed.toLowerCase().split(/\s+/);
  const entries = SERVER_CATALOG.filter(({ title, description, maker }) =>
    words.every((word) => `${title} ${description} ${maker}`.toLowerCase().includes(word)),
  );
  return (
    <ScrollArea label="Add a server" className="flex-1">
      <div className="mx-auto max-w-3xl px-6 py-8">
        <h2 className="text-xl font-semibold tracking-tight">Put a server behind Gatehouse</h2>
        <p className="mt-1 max-w-lg text-soft">
          Agents can use only the tools that you accept. If a server changes a tool, it is withheld (hidden
          from agents) until you accept the change.
        </p>
        <div className="mt-5 grid grid-cols-3 gap-2.5">
          {WAYS.map(({ href, Icon, title, text }) => (
            <a key={href} href={href} className={CARD}>
              <span className="grid size-7 place-items-center rounded-md border bg-sunken text-soft">
                <Icon />
              </span>
              <span className="mt-2.5 block font-medium">{title}</span>
              <span className="mt-0.5 block text-xs text-faint">{text}</span>
            </a>
          ))}
        </div>
        <div className="mt-7 flex items-center justify-between">
          <h3 className="font-medium">From the catalog</h3>
          <SearchInput
            label="Search the catalog"
            className="w-52"
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
        </div>
        <div className="mt-2.5 grid grid-cols-2 gap-2.5">
          {entries.map((entry) => (
            <a key={entry.name} href={catalogHref(entry.name)} className={CARD}>
              <span className="flex items-center justify-between gap-2">
                <span className="truncate font-medium">{entry.title}</span>
                <EntryRisk entry={entry} />
              </span>
              <span className="mt-1 block text-xs text-faint">{entry.description}</span>
            </a>
          ))}
        </div>
        {entries.length === 0 && (
          <p className="text-faint">Nothing matches. Any other server can be added by command or URL.</p>
        )}
      </div>
    </ScrollArea>
  );
}

function EntryRisk({ entry }: { entry: CatalogEntry }) {
  const launch = launchFrom(entry, {});
  const { sandbox, isKnown } = useProposal(
    launch,
    entry.inputs.some(({ kind }) => kind === 'folder'),
  );
  const risk = serverRiskOf({ launch, vouched: false, oauthScopes: null, sandbox });
  return isKnown && <RiskChip focusable={false} risk={riskOf(risk)} />;
}
