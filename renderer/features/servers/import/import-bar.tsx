import { useMutation } from '@tanstack/react-query';
import { countOf } from '#shared/count.ts';
import { serverNameSchema } from '#shared/upstream/server-config.ts';
import { api } from '../../../api/client.ts';
import { Button } from '../../../ui/button.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { toast } from '../../../ui/toast.tsx';
import { Checkbox } from '../../../ui/toggles.tsx';
import { plan, useServerImport, type FoundConfig, type FoundServer } from './found-configs.ts';
import { useNameBehind } from './use-name-behind.ts';

/** Its button is the approval for the selected commands. */
export function ImportBar({ configs }: { configs: FoundConfig[] }) {
  const plans = useServerImport((state) => state.plans);
  const nameBehind = useNameBehind();
  const outside = configs
    .flatMap(({ servers }) => servers)
    .filter((found) => nameBehind(found) === undefined);
  const picked = outside.filter(({ key }) => plans[key]?.picked);
  const inUse = outside.filter(({ candidate }) => !candidate.disabled);
  const misnamed = picked.find(
    ({ key }) => !serverNameSchema.optional().safeParse(plans[key]?.name?.trim()).success,
  );

  const move = useMutation({
    async mutationFn(servers: FoundServer[]) {
      const moves = await api.clients.moveIn.mutate({
        picks: servers.map(({ key, source, candidate: { name, fingerprint } }) => ({
          source,
          name,
          fingerprint,
          as: plans[key]?.name?.trim(),
          pinVersion: plans[key]?.version?.trim() || undefined,
        })),
      });
      for (const [index, { key }] of servers.entries()) {
        const moved = moves[index];
        if (moved?.outcome === 'refused') plan(key, { problem: moved.problem });
        else if (moved) plan(key, { movedAs: moved.server, picked: false, problem: undefined });
      }
      const refused = moves.filter(({ outcome }) => outcome === 'refused').map(({ name }) => name);
      if (refused.length > 0)
        toast.error(`Not imported: ${refused.join(', ')}. See each server for the reason.`);
    },
  });

  if (outside.length === 0) return null;
  return (
    <div className="flex shrink-0 items-center gap-3 border-t bg-sunken px-4 py-2.5">
      <Checkbox
        label="All that are in use"
        disabled={inUse.length === 0}
        checked={inUse.length > 0 && inUse.every((found) => picked.includes(found))}
        onChange={(on) => (on ? inUse : outside).forEach(({ key }) => plan(key, { picked: on }))}
      />
      <p role="status" className="ml-auto text-xs text-faint">
        {misnamed ? (
          <SafeText
            text={`The name for ${misnamed.candidate.name} needs up to 32 letters, digits, "_" or "-", and cannot be "local".`}
            className="text-danger"
          />
        ) : move.isPending ? (
          'Starting. A first download can take a minute.'
        ) : (
          'This starts the selected servers. No agent can use a tool until you accept it.'
        )}
      </p>
      <Button
        variant="primary"
        disabled={picked.length === 0 || misnamed !== undefined}
        busy={move.isPending}
        onClick={() => move.mutate(picked)}
      >
        {picked.length === 0 ? 'Import and start' : `Import and start ${countOf(picked.length, 'server')}`}
      </Button>
    </div>
  );
}
