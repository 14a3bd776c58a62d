import { CLIENT_NAMES, type HookStatus } from '#shared/connect-views.ts';
import { Checkbox } from '../../ui/toggles.tsx';

interface HooksChoiceProps {
  status: HookStatus;
  /** They are in the file already, and connecting again keeps them. */
  isKept: boolean;
  checked: boolean;
  onChange: (checked: boolean) => void;
}

export function HooksChoice({ status: { client, state }, isKept, checked, onChange }: HooksChoiceProps) {
  if (state === 'not-supported') return null;
  return (
    <Checkbox
      checked={checked || isKept}
      disabled={isKept}
      onChange={onChange}
      label="Guard its own shell, file and web tools"
      hint={
        isKept
          ? 'Its hooks are installed. Disconnecting removes them.'
          : `Installs hooks, so that ${CLIENT_NAMES[client]} checks each tool call with Gatehouse. If Gatehouse cannot answer, the call is refused.`
      }
    />
  );
}
