import { readJsonc } from '#shared/jsonc.ts';
import type { Param, TestCase } from '#shared/tool-definition.ts';
import { useTyped } from '../../../api/unsaved.ts';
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
  { value: 'error', label: 'An error' },
] as const;

type Kind = (typeof KINDS)[number]['value'];

interface TestDialogProps {
  toolName: string;
  params: Param[];
  test: TestCase;
  onSave: (test: TestCase) => void;
  onClose: () => void;
}

export function TestDialog({ toolName, params, test, onSave, onClose }: TestDialogProps) {
  const form = `test ${toolName} ${JSON.stringify(test)}`;
  const [name, setName] = useTyped(`${form} name`, test.name);
  const [texts, setTexts] = useTyped(`${form} arguments`, () => textsOf(params, test.arguments));
  const [{ kind, text }, setExpectation] = useTyped(`${form} result`, () => expectationOf(test));
  const { args, problems } = readArguments(params, texts);
  // Arguments that are wrong are one way to get an error.
  const isUnfit = problems.size > 0 && kind !== 'error';
  const expected = kind === 'json' ? readJsonc(text) : ({ ok: true, value: text } as const);

  function save() {
    if (!expected.ok) return;
    // The form cannot hold a wrong argument, so an untouched form leaves them as they were.
    const isRetyped =
      kind !== 'error' ||
      [...textsOf(params, test.arguments)].some(([param, was]) => texts.get(param) !== was);
    const { expected: _expected, expectError: _expectError, ...kept } = test;
    const outcome =
      kind === 'error' ? { expectError: text || (true as const) } : { expected: expected.value };
    onSave({ ...kept, name, arguments: isRetyped ? args : test.arguments, ...(kind !== 'any' && outcome) });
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
          <Button variant="primary" disabled={isUnfit || !expected.ok} onClick={save}>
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
          <Field
            label={kind === 'error' ? 'Part of the message' : 'Expected result'}
            hint={kind === 'error' && 'Leave it empty for any error.'}
            error={!expected.ok && text !== '' && expected.problem}
          >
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

function expectationOf({ expected, expectError }: TestCase): { kind: Kind; text: string } {
  if (expectError !== undefined) return { kind: 'error', text: expectError === true ? '' : expectError };
  if (expected === undefined) return { kind: 'any', text: '' };
  return typeof expected === 'string'
    ? { kind: 'text', text: expected }
    : { kind: 'json', text: JSON.stringify(expected, null, 2) };
}
