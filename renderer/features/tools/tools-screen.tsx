import { useQuery } from '@tanstack/react-query';
import { FilePlus, Plus, Upload, Wrench } from 'lucide-react';
import { BLANK_TOOL, type ToolDefinition } from '#shared/tool-definition.ts';
import { trpc } from '../../api/client.ts';
import { hrefOf, navigate, useRoute } from '../../app/navigation.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { ListColumn } from '../../ui/list-column.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { Menu, MenuItem, MenuSeparator } from '../../ui/menu.tsx';
import { ScreenHeader } from '../../ui/screen-header.tsx';
import type { Autosave } from './draft/autosave.ts';
import { draftAt } from './draft/open-drafts.ts';
import { useDraft } from './draft/use-draft.ts';
import { ImportDialog } from './import/import-dialog.tsx';
import { useImport } from './import/use-import.ts';
import { ToolList } from './list/tool-list.tsx';
import { newToolHref, StartPage, TEMPLATE_ICONS } from './start-page.tsx';
import { Studio } from './studio.tsx';
import { isTamperedBuiltIn, TamperedBuiltIn } from './tampered-built-in.tsx';
import { TEMPLATES } from './templates.ts';

export function ToolsScreen() {
  const { item, query } = useRoute();
  const importing = useImport();
  const template = TEMPLATES.find(({ id }) => id === query.get('template'));
  const autosave =
    item === 'new' ? draftAt(newToolHref(template), null) : item && draftAt(hrefOf('tools', item), item);

  return (
    <div className="flex min-h-0 flex-1">
      <ListColumn somethingOpen={Boolean(item)} className="w-64 2xl:w-76">
        <ScreenHeader title="Tools">
          <IconButton icon={Upload} label="Import tools" onClick={importing.open} />
          <NewToolMenu />
        </ScreenHeader>
        <ToolList selectedKey={item} />
      </ListColumn>
      <div className="flex min-w-0 flex-1 flex-col">
        {autosave ? (
          <OpenTool key={autosave.id} autosave={autosave} start={template?.tool ?? BLANK_TOOL} />
        ) : (
          <StartPage onImport={importing.open} />
        )}
      </div>
      {importing.files && <ImportDialog importing={importing} files={importing.files} />}
    </div>
  );
}

function NewToolMenu() {
  return (
    <Menu align="start" trigger={<Button icon={Plus}>New</Button>}>
      <MenuItem icon={FilePlus} onSelect={() => navigate(newToolHref())}>
        A blank tool
      </MenuItem>
      <MenuSeparator />
      {TEMPLATES.map((template) => (
        <MenuItem
          key={template.id}
          icon={TEMPLATE_ICONS[template.id]}
          onSelect={() => navigate(newToolHref(template))}
        >
          {template.title}
        </MenuItem>
      ))}
    </Menu>
  );
}

function OpenTool({ autosave, start }: { autosave: Autosave; start: ToolDefinition }) {
  const { query, draft } = useDraft(autosave, start);
  const { data: tools } = useQuery(trpc.tools.list.queryOptions());
  const gone =
    query.isError && !draft?.saving && tools?.every(({ key }) => key !== autosave.state.getState().key);
  if (gone) {
    return (
      <EmptyState
        icon={Wrench}
        title="This tool no longer exists"
        action={<Button onClick={() => navigate(hrefOf('tools'))}>See all tools</Button>}
      >
        It has been removed. Its calls are still in Activity.
      </EmptyState>
    );
  }
  if (draft?.detail && isTamperedBuiltIn(draft.detail)) return <TamperedBuiltIn tool={draft.detail} />;
  return draft ? <Studio draft={draft} /> : <LoadFailure query={query} className="m-3" />;
}
