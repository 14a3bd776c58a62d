import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { importOperations } from '#shared/api-import/import-operations.ts';
import type { ImportOptions, Operation } from '#shared/api-import/operation.ts';
import { countOf } from '#shared/count.ts';
import { api } from '../../../api/client.ts';
import { hrefOf, navigate } from '../../../app/navigation.ts';
import { Button } from '../../../ui/button.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { Field } from '../../../ui/field.tsx';
import { Input } from '../../../ui/input.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { toast } from '../../../ui/toast.tsx';
import { Checkbox } from '../../../ui/toggles.tsx';
import { flushDrafts } from '../draft/open-drafts.ts';

const MOST_SHOWN = 100;

export function ApiDialog({ operations, onClose }: { operations: Operation[]; onClose: () => void }) {
  const [search, setSearch] = useState('');
  const [ticked, setPicked] = useState<Operation[]>();
  // Another file can be pasted while this is open.
  const picked =
    operations.length === 1 ? operations : (ticked ?? []).filter((each) => operations.includes(each));
  const [baseUrl, setBaseUrl] = useState('');
  const [secret, setSecret] = useState('');
  const options = { baseUrl: baseUrl.trim() || undefined, secret: secret.trim() || undefined };
  const words = search.toLowerCase().split(/\s+/);
  const found = operations.filter(({ id, name, method, path, summary }) => {
    const text = `${id} ${name} ${method} ${path} ${summary}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const toggle = (some: Operation[], on: boolean) =>
    setPicked(on ? [...new Set([...picked, ...some])] : picked.filter((each) => !some.includes(each)));

  const add = useMutation({
    async mutationFn() {
      await flushDrafts();
      return importOperations(picked, options, {
        secrets: await api.secrets.list.query(),
        read: (source) => api.toolFiles.read.mutate(source),
        setSecret: (named) => api.secrets.set.mutate(named),
        async save(tool) {
          const { added, refused } = await api.toolFiles.add.mutate({
            tools: [tool],
            publish: false,
            replace: false,
          });
          if (!added[0]) throw new Error(refused.join('; '));
          return added[0].key;
        },
      });
    },
    onSuccess({ imported, skipped, storedSecrets }) {
      const stored = storedSecrets.length > 0 ? ` Stored ${storedSecrets.join(', ')} in the vault.` : '';
      if (imported.length > 0)
        toast.done(`Imported ${countOf(imported.length, 'draft')}. Nothing was sent.${stored}`);
      setPicked(picked.filter(({ name }) => !imported.some((tool) => tool.name === name)));
      if (skipped.length > 0) return;
      onClose();
      if (imported[0]) navigate(hrefOf('tools', imported[0].savedAs));
    },
  });
  const skipped = add.data?.skipped ?? [];

  return (
    <Dialog
      size="lg"
      title="Import from an API"
      description="Each operation that you pick becomes a draft that can reach one host."
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button
            variant="primary"
            disabled={picked.length === 0}
            busy={add.isPending}
            onClick={() => add.mutate()}
          >
            {picked.length > 0 ? `Import ${countOf(picked.length, 'tool')}` : 'Import'}
          </Button>
        </>
      }
    >
      <div className="flex flex-col gap-3">
        {skipped.length > 0 && (
          <Notice tone="danger" title="Left out">
            {skipped.slice(0, MOST_SHOWN).map(({ id, reason }, index) => (
              <SafeText key={index} text={`${id}: ${reason}`} className="block" />
            ))}
          </Notice>
        )}
        {operations.length > 1 && (
          <div className="flex items-center gap-4">
            <Input
              role="searchbox"
              aria-label="Search operations"
              placeholder="Search operations"
              value={search}
              onChange={({ target }) => setSearch(target.value)}
            />
            <div className="shrink-0">
              <Checkbox
                label={`Pick all ${found.length}`}
                checked={found.length > 0 && found.every((each) => picked.includes(each))}
                onChange={(on) => toggle(found, on)}
              />
            </div>
          </div>
        )}
        <div
          role="group"
          aria-label="Operations"
          className="flex max-h-80 flex-col gap-2.5 overflow-y-auto rounded-lg border p-3 wrap-anywhere"
        >
          {found.slice(0, MOST_SHOWN).map((operation) => (
            <Checkbox
              key={operation.name}
              label={operation.name}
              hint={
                <>
                  <SafeText
                    text={`${operation.method} ${operation.path}  ${operation.summary && `· ${operation.summary}`}`}
                    className="block"
                  />
                  {picked.includes(operation) && <Reach operation={operation} options={options} />}
                </>
              }
              checked={picked.includes(operation)}
              disabled={operations.length === 1}
              onChange={(on) => toggle([operation], on)}
            />
          ))}
          {found.length === 0 && <p className="text-soft">No operation matches.</p>}
          {found.length > MOST_SHOWN && (
            <p className="text-soft">Search to see the other {found.length - MOST_SHOWN}.</p>
          )}
        </div>
        <div className="grid grid-cols-2 gap-3">
          <Field label="Base URL" hint="Optional. Replaces the address that was given.">
            <Input mono value={baseUrl} onChange={({ target }) => setBaseUrl(target.value)} />
          </Field>
          <Field label="Name of the secret" hint="Optional. By default it is named after the host.">
            <Input mono value={secret} onChange={({ target }) => setSecret(target.value)} />
          </Field>
        </div>
      </div>
    </Dialog>
  );
}

function Reach({ operation, options }: { operation: Operation; options: ImportOptions }) {
  const { text, isProblem } = describeReach(operation, options);
  return <SafeText text={text} className={isProblem ? 'block text-danger' : 'block text-soft'} />;
}

function describeReach(operation: Operation, options: ImportOptions) {
  try {
    const { base, keys } = operation.request(options);
    const sent = keys.map(({ name, secret, value }) =>
      value === undefined ? ` Needs the secret ${secret}.` : ` The value of ${name} goes to the vault.`,
    );
    return { text: `Calls ${base}.${sent.join('')}`, isProblem: false };
  } catch (error) {
    return { text: `Cannot be imported: ${error instanceof Error ? error.message : ''}`, isProblem: true };
  }
}
