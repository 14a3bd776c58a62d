import { useQuery } from '@tanstack/react-query';
import { trpc } from '../../api/client.ts';
import { CopyButton } from '../../ui/copy-button.tsx';
import { Field } from '../../ui/field.tsx';
import { Input } from '../../ui/input.tsx';
import { Notice } from '../../ui/notice.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { SectionForm } from './section-form.tsx';

const blankAsDefault = (typed: string | null) => (typed?.trim() ? typed.trim() : null);

export function WorkspaceSection() {
  const workspace = useQuery(trpc.settings.inForce.queryOptions(undefined, { staleTime: 0 })).data?.workspace;
  return (
    <SectionForm section="workspace" tidy={blankAsDefault}>
      {({ value, saved, edit, problems: [problem] }) => (
        <>
          {workspace && (
            <div className="flex items-center gap-3 rounded-lg border bg-sunken py-1.5 pr-1.5 pl-3">
              <span className="shrink-0 text-xs text-faint">In use</span>
              <SafeText text={workspace.path} className="min-w-0 flex-1 font-mono text-xs wrap-anywhere" />
              <CopyButton text={workspace.path} label="Copy the path" />
            </div>
          )}
          {workspace?.problem && (
            <Notice tone="danger" title="Tools cannot use files until this is fixed">
              <SafeText text={workspace.problem} />
            </Notice>
          )}
          <Field
            label="Folder"
            hint="The full path of a project folder. It cannot hold Gatehouse’s own files, or be your whole home folder."
            error={problem?.message}
          >
            <Input
              mono
              placeholder="Gatehouse’s own workspace folder"
              value={value ?? ''}
              onChange={({ target }) => edit(target.value || null)}
            />
          </Field>
          {blankAsDefault(value) !== saved && (
            <Notice tone="warn" title="File grants and allowances move with it">
              From the next call, what a tool may read, write or delete in the workspace is in this folder. No
              file is moved.
            </Notice>
          )}
        </>
      )}
    </SectionForm>
  );
}
