import type { Problem } from '#shared/tool-problems.ts';
import { Badge } from '../../ui/badge.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import type { Draft } from './draft/use-draft.ts';
import { AccessForm } from './forms/access-form.tsx';
import { DefinitionForm } from './forms/definition-form.tsx';
import type { FormProps } from './forms/form-props.ts';
import { tabOf } from './forms/shown-problems.ts';
import { TestsForm } from './forms/tests-form.tsx';
import { HistoryList } from './history/history-list.tsx';
import { ModuleDefinition } from './module/module-definition.tsx';
import type { Bench } from './run/use-bench.ts';

export type InspectorTab = 'definition' | 'access' | 'tests' | 'history';

interface InspectorProps {
  tab: InspectorTab;
  onTab: (tab: InspectorTab) => void;
  form: FormProps;
  draft: Draft;
  bench: Bench;
}

/** The forms beside the code. */
export function Inspector({ tab, onTab, form, draft, bench }: InspectorProps) {
  const { tool, readOnly } = form;
  const isModule = tool.module !== undefined;
  const fields = { ...form, readOnly: readOnly || isModule };
  const tabs = [
    { value: 'definition', label: 'Definition', badge: problemCount(bench.problems, 'definition') },
    { value: 'access', label: 'Access', badge: problemCount(bench.problems, 'access') },
    {
      value: 'tests',
      label: 'Tests',
      badge: tool.tests.length > 0 && <Badge>{tool.tests.length + (isModule ? 0 : 1)}</Badge>,
    },
    { value: 'history', label: 'History' },
  ] as const;
  return (
    <Tabs
      label="About the tool"
      className="h-full"
      value={tab}
      onChange={onTab}
      tabs={readOnly ? tabs.slice(0, -1) : tabs}
    >
      {isModule && tab !== 'history' && (
        <p className="border-b px-4 py-2 text-xs text-faint">This is read from the code. Change it there.</p>
      )}
      {isModule && tab === 'definition' && <ModuleDefinition {...form} />}
      {((tab === 'definition' && !isModule) || tab === 'access') && (
        <fieldset
          disabled={fields.readOnly}
          className="min-w-0 [&_.control:disabled]:bg-transparent [&_.control:disabled]:opacity-100"
        >
          {tab === 'definition' ? <DefinitionForm form={form} draft={draft} /> : <AccessForm {...fields} />}
        </fieldset>
      )}
      {tab === 'tests' && <TestsForm {...fields} onTest={() => bench.test(tool)} />}
      {tab === 'history' && <HistoryList draft={draft} onPublish={bench.publish} />}
    </Tabs>
  );
}

function problemCount(problems: Problem[], tab: InspectorTab) {
  const { length } = problems.filter(({ field }) => field !== 'code' && tabOf(field) === tab);
  return (
    length > 0 && (
      <Badge tone="danger">
        {length}
        <span className="sr-only"> to fix</span>
      </Badge>
    )
  );
}
