import { useState } from 'react';
import { LEVELS } from '#shared/levels.ts';
import { chatSetupSchema, type ChatSetup, type PickableTool } from '#shared/playground.ts';
import { Field } from '../../ui/field.tsx';
import { Textarea } from '../../ui/input.tsx';
import { NumberInput } from '../../ui/number-input.tsx';
import { Select } from '../../ui/select.tsx';
import { ToolPicker } from './tool-picker.tsx';
import type { Configure, OpenChat } from './use-chat.ts';

const CAPS = LEVELS.map((level) => ({ value: level, label: level }));

interface SetupProps {
  setup: ChatSetup;
  configure: Configure;
}

export function SetupPanel({ chat, tools }: { chat: OpenChat; tools: PickableTool[] }) {
  const { setup, configure } = chat;
  return (
    <aside aria-label="Setup of this chat" className="flex w-76 shrink-0 flex-col border-l">
      <ToolPicker tools={tools} setup={setup} configure={configure} />
      <div className="grid grid-cols-2 gap-x-2 gap-y-3 border-t p-3">
        <Field label="Risk cap" className="col-span-2">
          <Select value={setup.maxRisk} options={CAPS} onChange={(maxRisk) => configure({ maxRisk })} />
        </Field>
        <Limit label="Calls per minute" name="ratePerMinute" setup={setup} configure={configure} />
        <Limit label="Max steps per reply" name="maxSteps" setup={setup} configure={configure} />
        <Field label="System prompt" className="col-span-2">
          <Textarea
            placeholder="None"
            className="max-h-32!"
            value={setup.instructions}
            onChange={({ target }) => chat.typePrompt(target.value)}
            onBlur={chat.savePrompt}
          />
        </Field>
      </div>
    </aside>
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
