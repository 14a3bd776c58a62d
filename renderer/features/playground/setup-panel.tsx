import { useEffect, useEffectEvent, useState } from 'react';
import { LEVELS } from '#shared/levels.ts';
import { chatSetupSchema, type ChatSetup, type PickableTool } from '#shared/playground.ts';
import { useTyped } from '../../api/unsaved.ts';
import { Field } from '../../ui/field.tsx';
import { Textarea } from '../../ui/input.tsx';
import { NumberInput } from '../../ui/number-input.tsx';
import { Select } from '../../ui/select.tsx';
import { ToolPicker } from './tool-picker.tsx';
import type { Configure } from './use-chat.ts';

const CAPS = LEVELS.map((level) => ({ value: level, label: level }));

interface SetupProps {
  setup: ChatSetup;
  configure: Configure;
}

export function SetupPanel({
  chatId,
  tools,
  setup,
  configure,
}: SetupProps & { chatId: string; tools: PickableTool[] }) {
  return (
    <aside aria-label="Setup of this chat" className="flex w-76 shrink-0 flex-col border-l">
      <ToolPicker tools={tools} setup={setup} configure={configure} />
      <div className="grid grid-cols-2 gap-x-2 gap-y-3 border-t p-3">
        <Field label="Risk cap" className="col-span-2">
          <Select value={setup.maxRisk} options={CAPS} onChange={(maxRisk) => configure({ maxRisk })} />
        </Field>
        <Limit label="Calls per minute" name="ratePerMinute" setup={setup} configure={configure} />
        <Limit label="Max steps per reply" name="maxSteps" setup={setup} configure={configure} />
        <SystemPrompt chatId={chatId} setup={setup} configure={configure} />
      </div>
    </aside>
  );
}

/** Saved once it has lost the focus, which a reload takes without a blur event. */
function SystemPrompt({ chatId, setup, configure }: SetupProps & { chatId: string }) {
  const [typed, setTyped] = useTyped<string | undefined>(`system prompt ${chatId}`, undefined);
  const [hasFocus, setHasFocus] = useState(false);
  const save = useEffectEvent((instructions: string) => {
    if (instructions !== setup.instructions) configure({ instructions });
  });
  useEffect(() => {
    if (!hasFocus && typed !== undefined) save(typed);
  }, [hasFocus, typed]);
  return (
    <Field label="System prompt" className="col-span-2">
      <Textarea
        placeholder="None"
        className="max-h-32!"
        value={typed ?? setup.instructions}
        onChange={({ target }) => setTyped(target.value)}
        onFocus={() => setHasFocus(true)}
        onBlur={() => setHasFocus(false)}
      />
    </Field>
  );
}

function Limit({
  label,
  name,
  setup,
  configure,
}: SetupProps & { label: string; name: 'ratePerMinute' | 'maxSteps' }) {
  const [value, setValue] = useState(setup[name]);
  const schema = chatSetupSchema.shape[name];
  const { success } = schema.safeParse(value);
  return (
    <div onBlur={() => success && value !== setup[name] && configure({ [name]: value })}>
      <Field label={label} error={!success && `1 to ${schema.maxValue}`}>
        <NumberInput value={value} onChange={setValue} />
      </Field>
    </div>
  );
}
