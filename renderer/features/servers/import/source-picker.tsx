import { useTyped } from '../../../api/unsaved.ts';
import { Button } from '../../../ui/button.tsx';
import { Input, Textarea } from '../../../ui/input.tsx';
import { SegmentedControl } from '../../../ui/segmented-control.tsx';
import { readConfigs, useServerImport } from './found-configs.ts';

const SOURCES = [
  { value: 'clients', label: 'My clients' },
  { value: 'file', label: 'A file' },
  { value: 'text', label: 'Pasted text' },
] as const;

const WORDS = {
  clients: { field: 'A project folder to look in too (optional)', action: 'Find my servers' },
  file: { field: 'The path of a config file', action: 'Read the file' },
  text: { field: "A config, or the snippet from a server's README", action: 'Read the text' },
};

export function SourcePicker() {
  const { reading, configs } = useServerImport();
  const [source, setSource] = useTyped<keyof typeof WORDS>('import source', 'clients');
  const [texts, setTexts] = useTyped('import texts', { clients: '', file: '', text: '' });
  const { field, action } = WORDS[source];
  const typed = texts[source].trim();
  const Box = source === 'text' ? Textarea : Input;

  function read() {
    // A file manager copies a path with quotes around it.
    const path = typed.replace(/^(["'])(.*)\1$/, '$2');
    if (source === 'text') void readConfigs({ text: texts.text });
    else void readConfigs(source === 'file' ? { path } : { projectDir: path || undefined });
  }

  return (
    <form
      className="flex items-start gap-2"
      onSubmit={(event) => {
        event.preventDefault();
        read();
      }}
    >
      <SegmentedControl label="Where to look" value={source} onChange={setSource} options={SOURCES} />
      <Box
        mono
        aria-label={field}
        placeholder={field}
        className="placeholder:font-sans"
        value={texts[source]}
        onChange={({ target }: { target: { value: string } }) =>
          setTexts({ ...texts, [source]: target.value })
        }
      />
      <Button
        type="submit"
        variant={configs ? 'secondary' : 'primary'}
        disabled={source !== 'clients' && typed === ''}
        busy={reading}
      >
        {action}
      </Button>
    </form>
  );
}
