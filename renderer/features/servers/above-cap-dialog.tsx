import { useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { agentProfileSchema } from '#shared/agent-profile.ts';
import { countOf } from '#shared/count.ts';
import type { UpstreamToolView } from '#shared/upstream/server-views.ts';
import { trpc } from '../../api/client.ts';
import { APPROVAL_WORDS } from '../../ui/approval-words.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Field } from '../../ui/field.tsx';
import { RiskChip } from '../../ui/risk-chip.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { Select } from '../../ui/select.tsx';
import { Checkbox } from '../../ui/toggles.tsx';

interface AboveCapProps {
  server: string;
  hidden: UpstreamToolView[];
  onClose: () => void;
}

/** Raises one agent's cap for named tools, so that one query tool does not let in every delete. */
export function AboveCapDialog({ server, hidden, onClose }: AboveCapProps) {
  // As they were shown: the exception names their fingerprints.
  const [tools] = useState(hidden);
  const { data: agents = [] } = useQuery(trpc.agents.list.queryOptions());
  const [agentName, setAgentName] = useState<string>();
  const [ticked, setTicked] = useState<UpstreamToolView[]>([]);
  const update = useMutation(trpc.agents.update.mutationOptions({ onSuccess: onClose }));
  const agent = agents.find(({ name, hasToken }) => (agentName ? name === agentName : hasToken)) ?? agents[0];

  function letThrough() {
    if (!agent) return;
    const basis = agentProfileSchema.parse(agent);
    const added = ticked.map(({ name, fingerprint, inherent }) => ({
      tool: `${server}/${name}`,
      fingerprint,
      level: inherent,
    }));
    const kept = basis.aboveCap.filter((old) => added.every(({ tool }) => tool !== old.tool));
    update.mutate({ name: agent.name, basis, profile: { ...basis, aboveCap: [...kept, ...added] } });
  }

  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button
        variant="primary"
        disabled={!agent || ticked.length === 0}
        busy={update.isPending}
        onClick={letThrough}
      >
        Allow {ticked.length > 0 && countOf(ticked.length, 'tool')}
      </Button>
    </>
  );
  return (
    <Dialog
      title="Allow tools above the cap"
      description="The cap is the highest risk level that an agent may use. This exception is for one agent, and ends if the tool changes."
      onClose={onClose}
      footer={footer}
    >
      <Field label="Agent">
        <Select
          placeholder="There is no agent yet"
          value={agent?.name ?? ''}
          onChange={setAgentName}
          options={agents.map(({ name, maxRisk }) => ({
            value: name,
            label: name,
            hint: `Its cap is ${maxRisk}.`,
          }))}
        />
      </Field>
      <ul className="mt-4 flex flex-col gap-2.5">
        {tools.map((tool) => (
          <li key={tool.name} className="flex items-start justify-between gap-2">
            <Checkbox
              label={<SafeText text={tool.name} className="font-medium wrap-anywhere" />}
              hint={
                <SafeText
                  text={`${tool.reasons[0]?.text}. Its approval setting is ${APPROVAL_WORDS[tool.approval].label}. ${APPROVAL_WORDS[tool.approval].hint}`}
                />
              }
              checked={ticked.includes(tool)}
              onChange={(on) => setTicked(on ? [...ticked, tool] : ticked.filter((each) => each !== tool))}
            />
            <RiskChip risk={tool} />
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
