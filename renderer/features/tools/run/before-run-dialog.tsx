import { useMutation } from '@tanstack/react-query';
import { realEffectsOf } from '#shared/posture.ts';
import { secretNamesOf } from '#shared/secret-names.ts';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import { api } from '../../../api/client.ts';
import { Button } from '../../../ui/button.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { SecretStatus } from '../../secrets/secret-status.tsx';
import { useSecrets } from '../../secrets/use-secrets.ts';
import { rememberTold } from './told-effects.ts';

interface BeforeRunDialogProps {
  toolKey: string;
  tool: ToolDefinition;
  builtIn: boolean;
  /** A module is about to be published, and its tests reach nothing real. */
  isOffline: boolean;
  onAgreed: () => void;
  onClose: () => void;
}

/** What a test run would read and really do, for the author to agree to first. */
export function BeforeRunDialog({
  toolKey: key,
  tool,
  builtIn,
  isOffline,
  onAgreed,
  onClose,
}: BeforeRunDialogProps) {
  const names = secretNamesOf(tool);
  const effects = isOffline ? [] : realEffectsOf(tool.grants);
  const { data: secrets = [] } = useSecrets();
  const allSet = names.every((name) =>
    secrets.some((secret) => secret.name === name && secret.source !== null),
  );
  const agree = useMutation({
    async mutationFn() {
      if (names.length > 0 && !builtIn) await api.tools.allowSecrets.mutate({ key, names });
      if (!isOffline) rememberTold(key, tool);
    },
    onSuccess: onAgreed,
  });

  return (
    <Dialog
      size="sm"
      title={isOffline ? 'Before it is published' : 'Before it runs'}
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" disabled={!allSet} busy={agree.isPending} onClick={() => agree.mutate()}>
            {names.length > 0 ? `Allow and ${isOffline ? 'publish' : 'run'}` : 'Run for real'}
          </Button>
        </>
      }
    >
      <div className="flex flex-col gap-3">
        {effects.length > 0 && (
          <Notice tone="warn" title="This test has real effects">
            {effects.map((effect) => (
              <SafeText key={effect} text={effect} className="block" />
            ))}
            {(tool.grants.fileWrite || tool.grants.destructive) &&
              'Changes through safety.fs go to a scratch folder.'}
          </Notice>
        )}
        {names.length > 0 && (
          <>
            <p className="text-soft">
              The code will read {names.length > 1 ? 'these secrets' : 'this secret'}. Values are masked in
              what it returns, but code can send them to any host that it has access to.
            </p>
            <div className="flex flex-col gap-2 rounded-lg border bg-sunken p-2.5">
              {names.map((name) => (
                <SecretStatus key={name} name={name} />
              ))}
            </div>
          </>
        )}
      </div>
    </Dialog>
  );
}
