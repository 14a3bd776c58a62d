import { useMutation } from '@tanstack/react-query';
import { ArrowUp, Square } from 'lucide-react';
import { useEffect, useRef, type KeyboardEvent } from 'react';
import type { ProviderView } from '#shared/playground-providers.ts';
import { trpc } from '../../api/client.ts';
import { createUnsaved } from '../../api/unsaved.ts';
import { IconButton } from '../../ui/button.tsx';
import { ModelPicker } from './model-picker.tsx';
import type { OpenChat } from './use-chat.ts';

/** By chat. */
const useUnsent = createUnsaved<Record<string, string>>('messages', {});

export function Composer({ chat, providers }: { chat: OpenChat; providers: ProviderView[] }) {
  const { id, replying, send } = chat;
  const text = useUnsent((unsent) => unsent[id] ?? '');
  const box = useRef<HTMLTextAreaElement>(null);
  const stop = useMutation(trpc.playground.stop.mutationOptions());
  useEffect(() => {
    // Arrow keys in the list of chats must go on working.
    if (!document.activeElement?.matches('[role=listbox]:focus-visible')) box.current?.focus();
  }, []);

  function submit() {
    box.current?.focus();
    if (replying || send.isPending || text.trim() === '') return;
    useUnsent.setState({ [id]: '' });
    send.mutateAsync(text).catch(() => useUnsent.setState((unsent) => ({ [id]: text + (unsent[id] ?? '') })));
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === 'Escape' && replying) stop.mutate({ id });
    if (event.key !== 'Enter' || event.shiftKey) return;
    event.preventDefault();
    submit();
  }

  return (
    <div className="mx-auto w-full max-w-3xl px-5 pb-4">
      <div className="rounded-xl border border-line-strong bg-raised shadow-xs -outline-offset-1 outline-focus has-[textarea:focus]:outline-2">
        <textarea
          ref={box}
          aria-label="Message"
          placeholder={replying ? 'Esc stops the reply' : 'Message the model'}
          value={text}
          onChange={({ target }) => useUnsent.setState({ [id]: target.value })}
          onKeyDown={onKeyDown}
          className="block field-sizing-content max-h-52 min-h-11 w-full resize-none px-3.5 pt-3 pb-1 outline-none"
        />
        <div className="flex items-end gap-2 p-2">
          <ModelPicker providers={providers} setup={chat.setup} configure={chat.configure} />
          <IconButton
            variant="primary"
            icon={replying ? Square : ArrowUp}
            className={replying ? '*:scale-75 *:fill-current' : undefined}
            label={replying ? 'Stop' : 'Send'}
            aria-disabled={!replying && text.trim() === ''}
            onClick={replying ? () => stop.mutate({ id }) : submit}
          />
        </div>
      </div>
    </div>
  );
}
