import { Globe, Import, LayoutGrid, Plus, SquareTerminal } from 'lucide-react';
import { SERVER_CATALOG } from '#shared/upstream/catalog/server-catalog.ts';
import { hrefOf, navigate, useRoute } from '../../app/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { ListColumn } from '../../ui/list-column.tsx';
import { Menu, MenuItem, MenuSeparator } from '../../ui/menu.tsx';
import { ScreenHeader } from '../../ui/screen-header.tsx';
import { AddByHand } from './add/add-by-hand.tsx';
import { AddFromCatalog } from './add/add-from-catalog.tsx';
import { StartPage } from './add/start-page.tsx';
import { addHref, MOVE_IN_HREF } from './addresses.ts';
import { ImportPage } from './import/import-page.tsx';
import { ServerList } from './server-list.tsx';
import { ServerPane } from './server-pane.tsx';
import { useServers } from './server-queries.ts';

export function ServersScreen() {
  const { item, query } = useRoute();
  const { data: servers } = useServers();
  return (
    <div className="flex min-h-0 flex-1">
      <ListColumn somethingOpen={Boolean(item || query.has('add'))} className="w-60 2xl:w-72">
        <ScreenHeader title="Servers">
          <AddMenu />
        </ScreenHeader>
        <ServerList selected={item} />
      </ListColumn>
      <div className="@container flex min-w-0 flex-1 flex-col">
        {item ? (
          <ServerPane key={item} name={item} />
        ) : (
          servers && <AddPage key={query.toString()} query={query} />
        )}
      </div>
    </div>
  );
}

function AddPage({ query }: { query: URLSearchParams }) {
  const from = query.get('add');
  if (from === 'command' || from === 'url') return <AddByHand from={from} />;
  if (from === 'clients') return <ImportPage />;
  const entry = SERVER_CATALOG.find(({ name }) => name === query.get('entry'));
  return entry ? <AddFromCatalog entry={entry} /> : <StartPage />;
}

function AddMenu() {
  return (
    <Menu align="start" trigger={<Button icon={Plus}>Add</Button>}>
      <MenuItem icon={LayoutGrid} onSelect={() => navigate(hrefOf('servers'))}>
        From the catalog
      </MenuItem>
      <MenuItem icon={SquareTerminal} onSelect={() => navigate(addHref('command'))}>
        By command
      </MenuItem>
      <MenuItem icon={Globe} onSelect={() => navigate(addHref('url'))}>
        By URL
      </MenuItem>
      <MenuSeparator />
      <MenuItem icon={Import} onSelect={() => navigate(MOVE_IN_HREF)}>
        Import from your clients
      </MenuItem>
    </Menu>
  );
}
