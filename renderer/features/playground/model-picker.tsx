import { skipToken, useQuery } from '@tanstack/react-query';
import { RefreshCw, Settings } from 'lucide-react';
import { useEffect, useEffectEvent } from 'react';
import { isOnThisMachine, type ProviderView } from '#shared/playground-providers.ts';
import type { ChatSetup } from '#shared/playground.ts';
import { trpc } from '../../api/client.ts';
import { navigate } from '../../app/navigation.ts';
import { IconButton } from '../../ui/button.tsx';
import { Input } from '../../ui/input.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { Select } from '../../ui/select.tsx';
import { settingsHref } from '../settings/sections.ts';
import type { Configure } from './use-chat.ts';

interface ModelPickerProps {
  providers: ProviderView[];
  setup: ChatSetup;
  configure: Configure;
}

export function ModelPicker({ providers, setup: { providerId, model }, configure }: ModelPickerProps) {
  const provider = providers.find(({ id }) => id === providerId);
  const models = useQuery(trpc.providers.models.queryOptions(provider ? { id: provider.id } : skipToken));
  const listed = models.data ?? [];
  const unlisted = models.error && `The models could not be listed, so type a name. ${models.error.message}`;
  const problem = unlisted ?? (models.data?.length === 0 ? 'This provider has no model yet.' : '');

  // A hosted provider's first model may be dear, or no chat model at all.
  const firstModel = model === '' && provider && isOnThisMachine(provider.baseUrl) ? listed[0] : undefined;
  const firstProvider = providerId === null ? providers[0]?.id : undefined;
  const fillIn = useEffectEvent(configure);
  useEffect(() => {
    if (firstProvider !== undefined) fillIn({ providerId: firstProvider });
    else if (firstModel !== undefined) fillIn({ model: firstModel });
  }, [firstProvider, firstModel]);

  return (
    <div className="flex min-w-0 flex-1 flex-wrap items-center gap-1.5 text-xs">
      {problem && (
        <p role="status" className="w-full px-1.5 text-warn wrap-anywhere">
          <SafeText text={problem} />
        </p>
      )}
      <Select
        label="Provider"
        placeholder="Pick a provider"
        className="max-w-36"
        value={provider?.id ?? ''}
        options={providers.map(({ id, name }) => ({ value: id, label: <SafeText text={name} /> }))}
        onChange={(id) => configure({ providerId: id, model: '' })}
      />
      {problem ? (
        <Input
          key={providerId}
          aria-label="Model"
          placeholder="The model’s name"
          className="max-w-44"
          defaultValue={model}
          onBlur={({ target }) => target.value !== model && configure({ model: target.value })}
        />
      ) : (
        <Select
          label="Model"
          placeholder={models.isFetching ? 'Listing models…' : 'Pick a model'}
          className="max-w-52"
          disabled={!provider}
          value={model}
          options={[...new Set([...listed, model])]
            .filter(Boolean)
            .map((id) => ({ value: id, label: <SafeText text={id} /> }))}
          onChange={(picked) => configure({ model: picked })}
        />
      )}
      {provider && (
        <IconButton icon={RefreshCw} label="List the models again" onClick={() => void models.refetch()} />
      )}
      <IconButton
        icon={Settings}
        label="Model providers"
        onClick={() => navigate(settingsHref('providers'))}
      />
    </div>
  );
}
