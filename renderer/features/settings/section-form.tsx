import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { diffFields } from '#shared/field-diff.ts';
import { settingsSchema, type SettingSection, type SettingValues } from '#shared/settings/settings.ts';
import { queryClient, trpc } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { withEdits, type Edited } from '../../ui/edits.ts';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { Notice } from '../../ui/notice.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { toast } from '../../ui/toast.tsx';
import { useDrafts } from './drafts.ts';

const DEFAULTS = settingsSchema.parse({});

export interface Editing<Value> {
  value: Value;
  saved: Value;
  edit: (value: Value) => void;
  problems: { path: PropertyKey[]; message: string }[];
}

interface SectionFormProps<Section extends SettingSection> {
  section: Section;
  /** Makes what is typed into what is sent. */
  tidy?: (value: SettingValues[Section]) => SettingValues[Section];
  children: (editing: Editing<SettingValues[Section]>) => ReactNode;
}

/** Loads a section of the settings, checks it as it is edited, and saves what was edited. */
export function SectionForm<Section extends SettingSection>({
  section,
  tidy = (value) => value,
  children,
}: SectionFormProps<Section>) {
  const stored = useQuery(trpc.settings.get.queryOptions());
  const draft = useDrafts((drafts) => drafts[section]) as Edited<SettingValues[Section]> | undefined;
  const setDraft = (edited: Edited<unknown> | undefined) => useDrafts.setState({ [section]: edited });
  const save = useMutation(
    trpc.settings.set.mutationOptions({
      meta: { showsOwnError: true },
      onSuccess(values) {
        queryClient.setQueryData(trpc.settings.get.queryKey(), values);
        setDraft(undefined);
        toast.done('Saved.');
      },
    }),
  );
  if (!stored.data) return <LoadFailure query={stored} />;

  const saved = stored.data[section];
  const value = withEdits(saved, draft);
  const problems = (settingsSchema.safeParse({ [section]: tidy(value) }).error?.issues ?? []).map(
    ({ path, message }) => ({ path: path.slice(1), message }),
  );
  const differsFrom = (other: unknown) => diffFields(other, tidy(value)).length > 0;
  const changed = differsFrom(saved);
  function edit(edited: SettingValues[Section]) {
    setDraft(diffFields(saved, edited).length > 0 ? { basis: saved, value: edited } : undefined);
    save.reset();
  }

  return (
    <form
      className="flex flex-col gap-5"
      onSubmit={(event) => {
        event.preventDefault();
        if (changed && problems.length === 0) save.mutate({ section, basis: saved, value: tidy(value) });
      }}
    >
      {children({ value, saved, edit, problems })}
      <div className="sticky bottom-0 -mb-3 flex flex-col gap-3 border-t bg-surface py-3">
        {save.error && (
          <Notice tone="danger" title="Not saved">
            <SafeText text={save.error.message} />
          </Notice>
        )}
        <div className="flex justify-end gap-2">
          {differsFrom(DEFAULTS[section]) && (
            <Button variant="ghost" className="mr-auto -ml-2.5" onClick={() => edit(DEFAULTS[section])}>
              Use the defaults
            </Button>
          )}
          {draft !== undefined && <Button onClick={() => edit(saved)}>Discard</Button>}
          <Button
            type="submit"
            variant="primary"
            busy={save.isPending}
            disabled={!changed || problems.length > 0}
          >
            Save
          </Button>
        </div>
      </div>
    </form>
  );
}
