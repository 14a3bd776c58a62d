import { useMutation } from '@tanstack/react-query';
import {
  Activity,
  Ellipsis,
  MessageSquarePlus,
  Pencil,
  Radar,
  SlidersHorizontal,
  Trash2,
} from 'lucide-react';
import { useState } from 'react';
import { agentOfChat } from '#shared/playground-agent.ts';
import { LONGEST_TITLE, type ChatEntry, type ChatView } from '#shared/playground.ts';
import { api, trpc } from '../../api/client.ts';
import { hrefOf, navigate } from '../../app/navigation.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { ConfirmDialog } from '../../ui/dialog.tsx';
import { Field } from '../../ui/field.tsx';
import { Input } from '../../ui/input.tsx';
import { Menu, MenuItem, MenuSeparator } from '../../ui/menu.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { Tooltip } from '../../ui/tooltip.tsx';
import { activityHref } from '../activity/filter-address.ts';
import { useStartChat } from './start-chat.ts';

interface ChatHeaderProps {
  view: ChatView;
  entries: ChatEntry[];
  toolCount: string;
  showsSetup: boolean;
  onShowSetup: (shows: boolean) => void;
}

export function ChatHeader({ view, entries, toolCount, showsSetup, onShowSetup }: ChatHeaderProps) {
  const { id, title, setup, exposure } = view;
  const [asking, setAsking] = useState<'rename' | 'delete'>();
  const close = () => setAsking(undefined);
  const start = useStartChat();
  const remove = useMutation({
    mutationFn: () => api.playground.remove.mutate({ id }),
    onMutate: () => navigate(hrefOf('playground'), { replace: true }),
  });
  const counts = entries.flatMap((entry) => (entry.kind === 'step' && entry.tokens) || []);
  const tokens = counts.reduce((sum, { input, output }) => sum + input + output, 0);

  return (
    <header className="flex h-11 shrink-0 items-center gap-2 border-b pr-2 pl-5">
      <a href={hrefOf('playground')} className="shrink-0 text-faint hover:text-ink xl:hidden">
        Chats /
      </a>
      <h2 className="truncate font-semibold">
        <SafeText text={title || 'New chat'} />
      </h2>
      {exposure && (
        <Tooltip
          content={`This chat has read untrusted content from ${exposure.tool}, so risky calls need approval. A new chat starts clean.`}
        >
          <Badge tone="warn" icon={Radar} tabIndex={0}>
            Read untrusted content
          </Badge>
        </Tooltip>
      )}
      <span className="ml-auto shrink-0 text-xs text-faint tabular-nums">
        {counts.length > 0 && `${tokens.toLocaleString()} tokens`}
      </span>
      <Button
        variant={showsSetup ? 'secondary' : 'ghost'}
        icon={SlidersHorizontal}
        aria-expanded={showsSetup}
        onClick={() => onShowSetup(!showsSetup)}
      >
        {toolCount}
      </Button>
      <Menu trigger={<IconButton icon={Ellipsis} label="More actions" />}>
        <MenuItem icon={MessageSquarePlus} onSelect={() => start.mutate(setup)}>
          New chat with this setup
        </MenuItem>
        <MenuItem icon={Activity} onSelect={() => navigate(activityHref({ agent: agentOfChat(id) }))}>
          Show in Activity
        </MenuItem>
        <MenuItem icon={Pencil} onSelect={() => setAsking('rename')}>
          Rename…
        </MenuItem>
        <MenuSeparator />
        <MenuItem danger icon={Trash2} onSelect={() => setAsking('delete')}>
          Delete…
        </MenuItem>
      </Menu>
      {asking === 'rename' && <RenameDialog view={view} onClose={close} />}
      <ConfirmDialog
        danger
        open={asking === 'delete'}
        title="Delete this chat?"
        description="Its messages and its allowances cannot be restored. Its calls stay in Activity."
        action="Delete"
        onClose={close}
        onConfirm={() => remove.mutate()}
      />
    </header>
  );
}

function RenameDialog({ view, onClose }: { view: ChatView; onClose: () => void }) {
  const [title, setTitle] = useState(view.title);
  const rename = useMutation(trpc.playground.rename.mutationOptions({ onSuccess: onClose }));
  const save = () => rename.mutate({ id: view.id, title });
  return (
    <ConfirmDialog
      title="Rename this chat"
      action="Rename"
      busy={rename.isPending}
      onClose={onClose}
      onConfirm={save}
    >
      <Field label="Name">
        <Input
          value={title}
          maxLength={LONGEST_TITLE}
          onChange={({ target }) => setTitle(target.value)}
          onKeyDown={(event) => event.key === 'Enter' && !event.nativeEvent.isComposing && save()}
        />
      </Field>
    </ConfirmDialog>
  );
}
