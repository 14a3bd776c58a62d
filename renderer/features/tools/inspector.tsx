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
  const tabs = [
    { value: 'definition', label: 'Definition', badge: problemCount(bench.problems, 'definition') },
    { value: 'access', label: 'Access', badge: problemCount(bench.problems, 'access') },
    {
      value: 'tests',
      label: 'Tests',
      badge: tool.tests.length > 0 && <Badge>{tool.tests.length + 1}</Badge>,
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
      {(tab === 'definition' || tab === 'access') && (
        <fieldset
          disabled={readOnly}
          className="min-w-0 [&_.control:disabled]:bg-transparent [&_.control:disabled]:opacity-100"
        >
          {tab === 'definition' ? <DefinitionForm form={form} draft={draft} /> : <AccessForm {...form} />}
        </fieldset>
      )}
      {tab === 'tests' && <TestsForm {...form} onTest={() => bench.test(tool)} />}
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
