import { useMutation, useQuery } from '@tanstack/react-query';
import { FileJson } from 'lucide-react';
import { useRef } from 'react';
import { countOf } from '#shared/count.ts';
import { api, trpc } from '../../../api/client.ts';
import { hrefOf, navigate } from '../../../app/navigation.ts';
import { Button } from '../../../ui/button.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { Kbd } from '../../../ui/kbd.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { toast } from '../../../ui/toast.tsx';
import { flushDrafts } from '../draft/open-drafts.ts';
import { forgetTold } from '../run/told-effects.ts';
import { ApiDialog } from './api-dialog.tsx';
import { ArrivalCard } from './arrival-card.tsx';
import { planImport } from './plan-import.ts';
import type { Importing, NamedToolFile } from './use-import.ts';

export function ImportDialog({ importing, files }: { importing: Importing; files: NamedToolFile[] }) {
  const picker = useRef<HTMLInputElement>(null);
  const { data: existing } = useQuery(trpc.tools.list.queryOptions());
  const { arrivals, errors } = planImport(files, existing ?? []);
  const notes = files.flatMap((file) => file.notes?.map((note) => `${file.name}: ${note}`) ?? []);
  const add = useMutation({
    async mutationFn() {
      // A save that came later would overwrite the import.
      await flushDrafts();
      return api.toolFiles.add.mutate({ tools: arrivals.map(({ tool }) => tool), publish: false });
    },
    onSuccess({ added, refused }) {
      for (const { key } of added) forgetTold(key);
      const faults = [
        ...refused,
        ...added.flatMap(({ name, error }) => (error === null ? [] : `${name}: ${error}`)),
      ];
      if (added.length > 0) toast.done(`Imported ${countOf(added.length, 'draft')}. Nothing has run.`);
      if (faults.length > 0) toast.error(faults.join('\n'));
      importing.close();
      if (added[0]) navigate(hrefOf('tools', added[0].key));
    },
  });

  const operations = files.length === 1 ? files[0]?.operations : undefined;
  if (operations) return <ApiDialog operations={operations} onClose={importing.close} />;

  return (
    <Dialog
      size={files.length > 0 ? 'lg' : 'md'}
      title="Import tools"
      description="Each arrives as a draft. Nothing runs until you test it."
      onClose={importing.close}
      footer={
        files.length > 0 && (
          <>
            <Button variant="ghost" className="mr-auto -ml-2.5" onClick={() => picker.current?.click()}>
              Choose other files
            </Button>
            <Button onClick={importing.close}>Cancel</Button>
            <Button
              variant="primary"
              disabled={arrivals.length === 0 || !existing}
              busy={add.isPending}
              onClick={() => add.mutate()}
            >
              {arrivals.length > 0 ? `Import ${countOf(arrivals.length, 'tool')}` : 'Import'}
            </Button>
          </>
        )
      }
    >
      <input
        ref={picker}
        hidden
        multiple
        type="file"
        accept=".json,.jsonc,.yaml,.yml,application/json"
        onChange={({ target }) => {
          importing.read(target.files ?? []);
          // So that the same file, once put right, can be picked again.
          target.value = '';
        }}
      />
      {files.length === 0 && (
        <div className="flex flex-col items-center gap-3 rounded-lg border border-dashed border-line-strong bg-sunken px-6 py-10">
          <FileJson className="size-6! text-faint" />
          <p className="flex items-center gap-1.5 text-soft">
            Drop tool files here, or paste one with <Kbd keys="Mod V" />
          </p>
          <Button onClick={() => picker.current?.click()}>Choose files</Button>
          <p className="text-xs text-faint">
            Tools from Gatehouse or Spring AI Playground, an OpenAPI file, or a curl command.
          </p>
        </div>
      )}
      <div className="flex flex-col gap-3">
        {errors.length > 0 && (
          <Notice tone="danger" title={arrivals.length > 0 ? 'Left out' : 'Nothing can be imported'}>
            {errors.map((error, index) => (
              <SafeText key={index} text={error} className="block" />
            ))}
          </Notice>
        )}
        {notes.length > 0 && (
          <Notice tone="warn" title="Some fields have no effect">
            {notes.map((note, index) => (
              <SafeText key={index} text={note} className="block" />
            ))}
          </Notice>
        )}
        {arrivals.map((arrival) => (
          <ArrivalCard key={arrival.tool.name} {...arrival} />
        ))}
      </div>
    </Dialog>
  );
}
