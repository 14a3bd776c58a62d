import { countOf } from '#shared/count.ts';
import type { SettingValues } from '#shared/settings/settings.ts';
import { storeAddressOf } from '#shared/settings/shared-store.ts';
import { Badge } from '../../ui/badge.tsx';
import { Field } from '../../ui/field.tsx';
import { Input } from '../../ui/input.tsx';
import { Notice } from '../../ui/notice.tsx';
import { useTeam } from '../agents/pause.tsx';
import type { Editing } from './section-form.tsx';

export function SharedStoreFields({ value, saved, edit, problems }: Editing<SettingValues['limits']>) {
  const team = useTeam();
  const address = storeAddressOf(value);
  const problemOf = (name: string) => problems.find(({ path }) => path[0] === name)?.message;

  function set(name: 'sharedStore' | 'sharedStoreCa', text: string) {
    const { [name]: _, ...others } = value;
    edit(text.trim() === '' ? others : { ...others, [name]: text });
  }

  return (
    <section className="flex flex-col gap-3">
      <div className="flex items-center gap-2">
        <h3 className="text-xs font-medium text-faint">Shared with other hosts</h3>
        {team?.problem && <Badge tone="warn">Away</Badge>}
        {team && team.problem === null && team.hosts > 0 && (
          <Badge tone="ok">Connected, {countOf(team.hosts, 'host')}</Badge>
        )}
      </div>
      <Field
        label="Shared store"
        hint="Hosts that use the same Valkey or Redis share each agent’s rate limits, and can be paused together."
        error={problemOf('sharedStore')}
      >
        <Input
          mono
          placeholder="rediss://:${STORE_PASSWORD}@HOST:6379"
          value={value.sharedStore ?? ''}
          onChange={({ target }) => set('sharedStore', target.value)}
        />
      </Field>
      {(address?.isTls === true || (value.sharedStoreCa ?? saved.sharedStoreCa) !== undefined) && (
        <Field
          label="CA certificate"
          hint="The full path of a PEM file, if a private CA signed the store’s certificate."
          error={problemOf('sharedStoreCa')}
        >
          <Input
            mono
            value={value.sharedStoreCa ?? ''}
            onChange={({ target }) => set('sharedStoreCa', target.value)}
          />
        </Field>
      )}
      {team && team.store !== address?.name && problemOf('sharedStore') === undefined && (
        <Notice tone="warn" title="This host would leave its team">
          It would stop sharing that team’s rate limits{team.pause && ', and the team’s pause would end here'}
          .
        </Notice>
      )}
    </section>
  );
}
