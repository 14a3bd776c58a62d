import { useMutation } from '@tanstack/react-query';
import { Copy, Download, Ellipsis, MessagesSquare, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { ToolDetail } from '#shared/tool-views.ts';
import { api } from '../../api/client.ts';
import { hrefOf, navigate } from '../../app/navigation.ts';
import { IconButton } from '../../ui/button.tsx';
import { ConfirmDialog } from '../../ui/dialog.tsx';
import { Menu, MenuItem, MenuSeparator } from '../../ui/menu.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { useTryInPlayground } from '../playground/start-chat.ts';
import type { Draft } from './draft/use-draft.ts';

interface ToolMenuProps {
  draft: Draft;
  detail: ToolDetail;
  onDuplicate: () => void;
}

export function ToolMenu({ draft, detail, onDuplicate }: ToolMenuProps) {
  const [removing, setRemoving] = useState(false);
  const tryOut = useTryInPlayground(({ id }) => id === detail.id);
  const download = useMutation({
    async mutationFn(ofDraft: boolean) {
      const { fileName, text } = await api.toolFiles.export.query({
        key: await draft.stored(),
        draft: ofDraft,
      });
      const link = document.createElement('a');
      link.href = URL.createObjectURL(new Blob([text], { type: 'application/json' }));
      link.download = fileName;
      link.click();
      URL.revokeObjectURL(link.href);
    },
  });
  const remove = useMutation({
    mutationFn: async () => api.tools.remove.mutate({ key: await draft.stored() }),
    onSuccess: () => navigate(hrefOf('tools'), { replace: true }),
  });

  return (
    <>
      <Menu trigger={<IconButton icon={Ellipsis} label="More actions" />}>
        <MenuItem icon={MessagesSquare} disabled={detail.state === 'DRAFT'} onSelect={() => tryOut.mutate()}>
          Try in playground
        </MenuItem>
        <MenuItem icon={Copy} onSelect={onDuplicate}>
          Duplicate
        </MenuItem>
        <MenuItem icon={Download} onSelect={() => download.mutate(false)}>
          {detail.edited ? 'Export the published version' : 'Export'}
        </MenuItem>
        {detail.edited && (
          <MenuItem icon={Download} onSelect={() => download.mutate(true)}>
            Export the draft
          </MenuItem>
        )}
        {!detail.builtIn && (
          <>
            <MenuSeparator />
            <MenuItem danger icon={Trash2} onSelect={() => setRemoving(true)}>
              Remove…
            </MenuItem>
          </>
        )}
      </Menu>
      <ConfirmDialog
        danger
        open={removing}
        title={<SafeText text={`Remove ${detail.name || 'this draft'}?`} />}
        description={`${detail.published ? 'Agents lose it at once. ' : ''}Its code and its history cannot be restored. Its calls stay in Activity.`}
        action="Remove"
        busy={remove.isPending}
        onClose={() => setRemoving(false)}
        onConfirm={() => remove.mutate()}
      />
    </>
  );
}
