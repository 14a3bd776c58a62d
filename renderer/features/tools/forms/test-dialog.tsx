import { useState } from 'react';
import { readJsonc } from '#shared/jsonc.ts';
import type { Param, TestCase } from '#shared/tool-definition.ts';
import { Button } from '../../../ui/button.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { Field } from '../../../ui/field.tsx';
import { Input, Textarea } from '../../../ui/input.tsx';
import { SegmentedControl } from '../../../ui/segmented-control.tsx';
import { ArgumentFields } from './argument-fields.tsx';
import { readArguments, textsOf } from './argument-texts.ts';

const KINDS = [
  { value: 'any', label: 'Any result' },
  { value: 'text', label: 'This text' },
  { value: 'json', label: 'This JSON' },
] as const;

type Kind = (typeof KINDS)[number]['value'];

interface TestDialogProps {
  params: Param[];
  test: TestCase;
  onSave: (test: TestCase) => void;
  onClose: () => void;
}

export function TestDialog({ params, test, onSave, onClose }: TestDialogProps) {
  const [name, setName] = useState(test.name);
  const [texts, setTexts] = useState(() => textsOf(params, test.arguments));
  const [{ kind, text }, setExpectation] = useState(() => expectationOf(test.expected));
  const { args, problems } = readArguments(params, texts);
  const expected = kind === 'json' ? readJsonc(text) : ({ ok: true, value: text } as const);

  function save() {
    if (expected.ok) onSave({ name, arguments: args, ...(kind !== 'any' && { expected: expected.value }) });
  }

  return (
    <Dialog
      title="Test"
      description="Arguments, and what the tool must return for them."
      staysOnOutsideClick
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" disabled={problems.size > 0 || !expected.ok} onClick={save}>
            Save the test
          </Button>
        </>
      }
    >
      <div className="flex flex-col gap-3">
        <Field label="Test name">
          <Input placeholder="What it shows" value={name} onChange={({ target }) => setName(target.value)} />
        </Field>
        <ArgumentFields
          params={params}
          texts={texts}
          onChange={(param, typed) => setTexts(new Map(texts).set(param, typed))}
        />
        <SegmentedControl
          label="What passes"
          className="mt-2 self-start"
          value={kind}
          onChange={(picked) => setExpectation({ kind: picked, text })}
          options={KINDS}
        />
        {kind !== 'any' && (
          <Field label="Expected result" error={!expected.ok && text !== '' && expected.problem}>
            <Textarea
              mono
              value={text}
              onChange={({ target }) => setExpectation({ kind, text: target.value })}
            />
          </Field>
        )}
      </div>
    </Dialog>
  );
}

function expectationOf(expected: unknown): { kind: Kind; text: string } {
  if (expected === undefined) return { kind: 'any', text: '' };
  return typeof expected === 'string'
    ? { kind: 'text', text: expected }
    : { kind: 'json', text: JSON.stringify(expected, null, 2) };
}
