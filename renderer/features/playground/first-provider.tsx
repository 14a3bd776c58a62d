import { useState } from 'react';
import { Button } from '../../ui/button.tsx';
import { CopyButton } from '../../ui/copy-button.tsx';
import { ProviderDialog } from './provider-dialog.tsx';

const LOCAL_STARTS = [
  {
    name: 'Ollama',
    how: 'Install it, then fetch a model that can call tools.',
    command: 'ollama pull qwen3',
  },
  {
    name: 'LM Studio',
    how: 'Download a model in the app, then start its server.',
    command: 'lms server start',
  },
  {
    name: 'llama.cpp',
    how: 'Serve a GGUF file with its chat template.',
    command: 'llama-server --jinja -m model.gguf',
  },
];

export function FirstProvider() {
  const [preset, setPreset] = useState<string>();
  return (
    <div className="mx-auto flex w-full max-w-xl flex-col gap-5 py-10">
      <div>
        <h2 className="text-base font-semibold">Add a model first</h2>
        <p className="mt-1 text-soft">
          The Playground shows whether a model picks your tool and calls it well. A model on this machine
          needs no key, and the chat stays here.
        </p>
      </div>
      <ul className="divide-y rounded-lg border">
        {LOCAL_STARTS.map(({ name, how, command }) => (
          <li key={name} className="flex flex-col gap-2 p-3">
            <div className="flex items-center justify-between gap-3">
              <div>
                <h3 className="font-medium">{name}</h3>
                <p className="text-xs text-faint">{how}</p>
              </div>
              <Button onClick={() => setPreset(name)}>Use {name}…</Button>
            </div>
            <div className="flex items-center justify-between rounded-md bg-sunken py-0.5 pr-0.5 pl-2.5">
              <code className="font-mono text-xs">{command}</code>
              <CopyButton text={command} label={`Copy the command for ${name}`} />
            </div>
          </li>
        ))}
      </ul>
      <div className="flex flex-wrap items-center gap-2">
        <span className="mr-auto text-soft">Or a hosted one, with your key:</span>
        {['OpenAI', 'Anthropic', 'Another'].map((name) => (
          <Button key={name} onClick={() => setPreset(name)}>
            {name}…
          </Button>
        ))}
      </div>
      {preset && <ProviderDialog preset={preset} onClose={() => setPreset(undefined)} />}
    </div>
  );
}
