import { FlaskConical, Pencil, Plus, X } from 'lucide-react';
import { useState } from 'react';
import type { TestCase } from '#shared/tool-definition.ts';
import { testArgumentsOf } from '#shared/tool-params.ts';
import { Button, IconButton } from '../../../ui/button.tsx';
import { FormGroup } from '../../../ui/form-group.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import type { FormProps } from './form-props.ts';
import { TestDialog } from './test-dialog.tsx';

export function TestsForm({ tool, edit, readOnly, onTest }: FormProps & { onTest: () => void }) {
  const { tests, params } = tool;
  const [editing, setEditing] = useState<number>();
  const testValues = { name: '', arguments: testArgumentsOf(params) };
  return (
    <FormGroup
      title="Local Pass"
      hint="The Local Pass runs these tests in the sandbox. All must pass before a version is published."
      action={
        <Button size="sm" icon={FlaskConical} onClick={onTest}>
          Run all
        </Button>
      }
    >
      <ul aria-label="Tests" className="divide-y rounded-lg border bg-sunken">
        {[{ ...testValues, name: 'Test values', expected: undefined }, ...tests].map(
          (test, row) =>
            (row > 0 || !tool.module) && (
              <li key={row} className="px-2.5 py-1.5">
                <div className="flex h-6 items-center">
                  <SafeText text={test.name || `Test ${row}`} className="mr-auto truncate font-medium" />
                  {row > 0 && !readOnly && (
                    <>
                      <IconButton
                        size="sm"
                        icon={Pencil}
                        label="Edit the test"
                        onClick={() => setEditing(row - 1)}
                      />
                      <IconButton
                        size="sm"
                        icon={X}
                        label="Remove the test"
                        onClick={() => edit({ tests: tests.toSpliced(row - 1, 1) })}
                      />
                    </>
                  )}
                </div>
                <SafeText
                  text={JSON.stringify(test.arguments)}
                  className="block truncate font-mono text-xs text-soft"
                />
                <SafeText
                  text={`→ ${describeExpectation(test)}`}
                  className="block truncate font-mono text-xs text-faint"
                />
                <FixturesNote test={test} />
              </li>
            ),
        )}
      </ul>
      {!readOnly && (
        <Button icon={Plus} className="self-start" onClick={() => setEditing(tests.length)}>
          Add a test
        </Button>
      )}
      {editing !== undefined && (
        <TestDialog
          toolName={tool.name}
          params={params}
          test={tests[editing] ?? testValues}
          onClose={() => setEditing(undefined)}
          onSave={(test) => {
            edit({ tests: tests.toSpliced(editing, 1, test) });
            setEditing(undefined);
          }}
        />
      )}
    </FormGroup>
  );
}

function describeExpectation({ expected, expectError }: TestCase): string {
  if (expectError === true) return 'any error';
  if (expectError !== undefined) return `an error with ${JSON.stringify(expectError)}`;
  return expected === undefined ? 'any result' : JSON.stringify(expected);
}

function FixturesNote({ test }: { test: TestCase }) {
  const kinds = (['http', 'files', 'commands'] as const).filter((kind) => test[kind]);
  return kinds.length > 0 && <p className="text-xs text-faint">Offline, with its own {kinds.join(', ')}</p>;
}
