import { useMutation, useQuery } from '@tanstack/react-query';
import { Pencil, Scale, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { countOf } from '#shared/count.ts';
import type { Conditions, UserRule } from '#shared/user-rules.ts';
import { trpc } from '../../api/client.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { ConfirmDialog } from '../../ui/dialog.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { Menu, MenuItem } from '../../ui/menu.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { ScreenHeader } from '../../ui/screen-header.tsx';
import { ScrollArea } from '../../ui/scroll-area.tsx';
import { NewRuleDialog } from './new-rule-dialog.tsx';
import { ConditionList, VerdictBadge } from './rule-parts.tsx';
import { RulesEditor, useRulesEdit } from './rules-editor.tsx';

export function RulesScreen() {
  const query = useQuery(trpc.rules.get.queryOptions());
  const { data: history } = useQuery(trpc.rules.history.queryOptions());
  const edit = useRulesEdit((state) => state.edit);
  const { text: basis = '', rules = [] } = query.data ?? {};
  const startEdit = (text: string) => useRulesEdit.setState({ edit: { text, basis } });

  return (
    <div className="flex h-full min-w-0 flex-col">
      <ScreenHeader title="Rules">
        {query.data && !edit && (
          <Button icon={Pencil} onClick={() => startEdit(basis)}>
            Edit as YAML
          </Button>
        )}
      </ScreenHeader>
      <ScrollArea label="Rules" className="flex-1">
        {!query.data && <LoadFailure query={query} className="m-3" />}
        {edit && <RulesEditor edit={edit} />}
        {query.data && !edit && (
          <div className="flex max-w-3xl flex-col gap-5 p-4">
            {history && history.suggestions.length > 0 && <Suggestions suggestions={history.suggestions} />}
            {rules.length === 0 ? (
              <EmptyState icon={Scale} title="No rules" action={<Starters onPick={startEdit} />}>
                A rule allows, asks about or denies calls ahead of time. Write one here, or make one from a
                prompt.
              </EmptyState>
            ) : (
              <section>
                <p className="mb-2 text-soft">
                  The strictest rule that matches a call wins. The counts are for the last 30 days.
                </p>
                <ul aria-label="Your rules" className="divide-y rounded-lg border">
                  {rules.map((rule) => (
                    <Row
                      key={rule.id}
                      rule={rule}
                      matched={history && (history.matches.find(({ id }) => id === rule.id) ?? null)}
                    />
                  ))}
                </ul>
              </section>
            )}
          </div>
        )}
      </ScrollArea>
    </div>
  );
}

/** `matched` is undefined until the counts have come. */
function Row({
  rule,
  matched,
}: {
  rule: UserRule;
  matched: { count: number; lastAt: string } | null | undefined;
}) {
  const [isAsked, setAsked] = useState(false);
  const remove = useMutation(trpc.rules.remove.mutationOptions());
  return (
    <li className="flex items-start gap-3 px-3 py-2.5 [contain-intrinsic-size:auto_5rem] [content-visibility:auto]">
      <VerdictBadge verdict={rule.decision} />
      <div className="mr-auto min-w-0 wrap-anywhere">
        <h2 className="font-medium">{rule.id}</h2>
        {rule.reason && <SafeText text={rule.reason} className="block text-soft" />}
        <ConditionList conditions={rule} />
      </div>
      <p className="shrink-0 text-right text-xs/5 text-faint">
        {matched === null && 'Never matched'}
        {matched && (
          <>
            <span className="block text-soft">Matched {countOf(matched.count, 'call')}</span>
            <RelativeTime at={matched.lastAt} />
          </>
        )}
      </p>
      <IconButton icon={Trash2} size="sm" label={`Remove ${rule.id}`} onClick={() => setAsked(true)} />
      <ConfirmDialog
        open={isAsked}
        title={`Remove the rule ${rule.id}?`}
        description="Your other rules and Gatehouse’s own then decide these calls."
        action="Remove"
        danger
        busy={remove.isPending}
        onClose={() => setAsked(false)}
        onConfirm={() => remove.mutate({ id: rule.id })}
      />
    </li>
  );
}

function Suggestions({ suggestions }: { suggestions: { conditions: Conditions; approvals: number }[] }) {
  const [picked, setPicked] = useState<Conditions | null>(null);
  return (
    <section aria-label="Suggested rules">
      <h2 className="font-medium">Suggested</h2>
      <p className="mb-2 text-soft">You keep approving these calls, and have denied none of them.</p>
      <ul className="divide-y rounded-lg border">
        {suggestions.map(({ conditions, approvals }) => (
          <li key={JSON.stringify(conditions)} className="flex items-center gap-3 px-3 py-2.5">
            <ConditionList conditions={conditions} />
            <span className="ml-auto shrink-0 text-xs text-faint">Approved {countOf(approvals, 'time')}</span>
            <Button size="sm" onClick={() => setPicked(conditions)}>
              Make this a rule…
            </Button>
          </li>
        ))}
      </ul>
      {picked && (
        <NewRuleDialog draft={{ conditions: picked, canAllow: true }} onClose={() => setPicked(null)} />
      )}
    </section>
  );
}

function Starters({ onPick }: { onPick: (text: string) => void }) {
  const { data: starters = [] } = useQuery(trpc.rules.starters.queryOptions());
  return (
    <Menu align="start" trigger={<Button variant="primary">Start from an example</Button>}>
      {starters.map(({ name, text }) => (
        <MenuItem key={name} onSelect={() => onPick(text)}>
          {name}
        </MenuItem>
      ))}
    </Menu>
  );
}
