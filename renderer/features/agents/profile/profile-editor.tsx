import { useId, type KeyboardEvent, type ReactNode } from 'react';
import { Button } from '../../../ui/button.tsx';
import { Kbd } from '../../../ui/kbd.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { AccessFields } from './access-fields.tsx';
import { AccessPanel } from './access-panel.tsx';
import type { FieldsProps } from './drafts.ts';
import { problemsOf } from './problems.ts';
import { RateLimitFields } from './rate-limit-fields.tsx';
import { TrustFields } from './trust-fields.tsx';

interface SaveBar {
  /** The words on the button. */
  action: string;
  note: string;
  error: string | undefined;
  busy: boolean;
  onSave: () => void;
  onDiscard: () => void;
}

interface ProfileEditorProps extends FieldsProps {
  aboveForm?: ReactNode;
  aboveReach?: ReactNode;
  /** Null while there is nothing to save. */
  bar: SaveBar | null;
}

/** A profile's form, beside what that profile reaches. */
export function ProfileEditor({ profile, onEdit, aboveForm, aboveReach, bar }: ProfileEditorProps) {
  const formId = useId();
  const problems = problemsOf(profile);
  const fields = { profile, onEdit, problems };
  const [problem] = Object.values(problems);
  const error = problem ?? bar?.error;

  function save() {
    if (!problem && !bar?.busy) bar?.onSave();
  }
  function saveOnModEnter(event: KeyboardEvent) {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    save();
  }

  return (
    <div className="flex h-full min-h-0 flex-col" onKeyDownCapture={saveOnModEnter}>
      <div className="flex min-h-0 flex-1">
        <form
          id={formId}
          aria-label="Profile"
          className="relative w-2/5 max-w-md shrink-0 overflow-y-auto border-r"
          onSubmit={(event) => {
            event.preventDefault();
            save();
          }}
        >
          {aboveForm}
          <AccessFields {...fields} />
          <RateLimitFields {...fields} />
          <TrustFields {...fields} />
        </form>
        <div className="flex min-w-0 flex-1 flex-col">
          {aboveReach}
          <AccessPanel {...fields} />
        </div>
      </div>
      {bar && (
        <div className="flex items-center gap-2 border-t bg-sunken px-4 py-2.5">
          <p role="status" className="mr-auto line-clamp-2 text-xs text-soft wrap-anywhere">
            {error ? <SafeText text={error} className="text-danger" /> : bar.note}
          </p>
          <Button onClick={bar.onDiscard}>Discard</Button>
          <Button
            type="submit"
            form={formId}
            variant="primary"
            disabled={problem !== undefined}
            busy={bar.busy}
          >
            {bar.action} <Kbd keys="Mod Enter" />
          </Button>
        </div>
      )}
    </div>
  );
}
