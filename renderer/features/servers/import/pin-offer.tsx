import { useMutation } from '@tanstack/react-query';
import { Pin } from 'lucide-react';
import type { LaunchedPackage } from '#shared/upstream/package-runner.ts';
import { trpc } from '../../../api/client.ts';
import { Button } from '../../../ui/button.tsx';
import { Input } from '../../../ui/input.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';

interface PinOfferProps {
  unpinned: LaunchedPackage;
  version: string;
  onChange: (version: string) => void;
}

export function PinOffer({ unpinned, version, onChange }: PinOfferProps) {
  const { ecosystem, runner, name } = unpinned;
  const lookUp = useMutation(
    trpc.clients.latestVersion.mutationOptions({
      meta: { showsOwnError: true },
      onSuccess: (found) => onChange(found.version),
    }),
  );
  return (
    <div className="flex items-center gap-2 text-soft">
      <Pin className="text-faint" />
      <p className="mr-auto min-w-0 wrap-anywhere">
        {lookUp.error && !version ? (
          <SafeText text={lookUp.error.message} className="text-danger" />
        ) : (
          <SafeText
            text={
              version.trim()
                ? 'It will run this release at every launch.'
                : `${runner} may fetch another release at any launch.`
            }
          />
        )}
      </p>
      <Input
        mono
        aria-label="Version to pin"
        placeholder="Pin a version"
        className="h-6! w-28! text-ink placeholder:font-sans"
        value={version}
        onChange={({ target }) => onChange(target.value)}
      />
      {ecosystem !== 'docker' && (
        <Button
          size="sm"
          className="text-ink"
          busy={lookUp.isPending}
          onClick={() => lookUp.mutate({ ecosystem, name, version: unpinned.version })}
        >
          Ask {ecosystem === 'npm' ? 'npm' : 'uv'} for the latest
        </Button>
      )}
    </div>
  );
}
