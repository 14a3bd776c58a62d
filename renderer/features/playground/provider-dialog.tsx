import { useMutation } from '@tanstack/react-query';
import { useId, useState } from 'react';
import {
  isOnThisMachine,
  PROVIDER_PRESETS,
  providerInputSchema,
  baseUrlSchema,
  type ProviderApi,
  type ProviderView,
} from '#shared/playground-providers.ts';
import { queryClient, trpc } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { useEdits } from '../../ui/edits.ts';
import { Field } from '../../ui/field.tsx';
import { Input } from '../../ui/input.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Select } from '../../ui/select.tsx';
import { Checkbox } from '../../ui/toggles.tsx';

const APIS = [
  { value: 'openai', label: 'OpenAI-compatible' },
  { value: 'responses', label: 'OpenAI Responses' },
  { value: 'anthropic', label: 'Anthropic' },
] as const;

interface ProviderDialogProps {
  /** The one to change. */
  provider?: ProviderView;
  /** The name of the preset that a new one starts from. */
  preset?: string;
  onClose: () => void;
}

export function ProviderDialog({ provider, preset, onClose }: ProviderDialogProps) {
  const formId = useId();
  const [draft, setDraft] = useEdits<{ name: string; api: ProviderApi; baseUrl: string }>(
    `provider ${provider?.id ?? preset}`,
    provider ??
      PROVIDER_PRESETS.find(({ name }) => name === preset) ?? { name: '', api: 'openai', baseUrl: '' },
  );
  const [key, setKey] = useState('');
  const [dropsKey, setDropsKey] = useState(false);
  const [tried, setTried] = useState(false);
  const save = useMutation(
    trpc.providers.save.mutationOptions({
      meta: { showsOwnError: true },
      // A finished mutation would otherwise keep the key in the page's memory.
      gcTime: 0,
      onSuccess({ id }) {
        void queryClient.resetQueries({ queryKey: trpc.providers.models.queryKey({ id }) });
        onClose();
      },
    }),
  );

  const input = providerInputSchema.safeParse({ ...draft, key: key.trim() || (dropsKey ? '' : undefined) });
  const problem = (field: string) =>
    tried && input.error?.issues.find(({ path }) => path[0] === field)?.message;
  const baseUrl = baseUrlSchema.safeParse(draft.baseUrl).data;
  const isRemote = baseUrl !== undefined && !isOnThisMachine(baseUrl);
  const keyHint = !provider?.hasKey
    ? 'Kept encrypted, and sent only to this address. A local server needs none.'
    : baseUrl === provider.baseUrl
      ? 'Leave it empty to keep the stored key.'
      : 'The stored key is not sent to a new address. Enter it again, or it is removed.';

  return (
    <Dialog
      title={provider ? 'Change the model provider' : 'Add a model provider'}
      size="sm"
      staysOnOutsideClick
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" type="submit" form={formId} busy={save.isPending}>
            Save
          </Button>
        </>
      }
    >
      <form
        id={formId}
        className="flex flex-col gap-3"
        onSubmit={(event) => {
          event.preventDefault();
          setTried(true);
          if (input.success) save.mutate(input.data);
        }}
      >
        <div className="grid grid-cols-2 gap-3">
          <Field label="Name" error={problem('name')}>
            <Input value={draft.name} onChange={({ target }) => setDraft({ ...draft, name: target.value })} />
          </Field>
          <Field label="API">
            <Select value={draft.api} options={APIS} onChange={(api) => setDraft({ ...draft, api })} />
          </Field>
        </div>
        <Field
          label="Base URL"
          error={problem('baseUrl')}
          hint={isRemote && 'Your messages, and what tools return in a chat, are sent there.'}
        >
          <Input
            mono
            value={draft.baseUrl}
            onChange={({ target }) => setDraft({ ...draft, baseUrl: target.value })}
          />
        </Field>
        <Field label="API key" error={problem('key')} hint={keyHint}>
          <Input mono type="password" value={key} onChange={({ target }) => setKey(target.value)} />
        </Field>
        {provider?.hasKey && key === '' && (
          <Checkbox label="Remove the stored key" checked={dropsKey} onChange={setDropsKey} />
        )}
        {isRemote && baseUrl.startsWith('http:') && (
          <Notice tone="warn">With http://, the key and the chat cross the network unencrypted.</Notice>
        )}
        {save.error && <Notice tone="danger">{save.error.message}</Notice>}
      </form>
    </Dialog>
  );
}
