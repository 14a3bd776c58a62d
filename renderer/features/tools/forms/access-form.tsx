import { useQuery } from '@tanstack/react-query';
import type { Grants, NetworkMode } from '#shared/grants.ts';
import { postureOf } from '#shared/posture.ts';
import { trpc } from '../../../api/client.ts';
import { Field } from '../../../ui/field.tsx';
import { FormGroup } from '../../../ui/form-group.tsx';
import { Input } from '../../../ui/input.tsx';
import { RiskReasons } from '../../../ui/risk-chip.tsx';
import { SegmentedControl } from '../../../ui/segmented-control.tsx';
import { Switch } from '../../../ui/toggles.tsx';
import { ToolAccess } from '../tool-access.tsx';
import { ApprovalForm } from './approval-form.tsx';
import type { FormProps } from './form-props.ts';
import { ListInput } from './list-input.tsx';

const NETWORK_OPTIONS = [
  { value: 'blocked', label: 'None' },
  { value: 'allowlist', label: 'Listed hosts' },
  { value: 'strict', label: 'Public' },
  { value: 'open', label: 'Any' },
] as const;

const NETWORK_HINTS: Record<NetworkMode, string> = {
  blocked: 'Every fetch is blocked.',
  allowlist: 'Only these hosts. A private address must be named exactly.',
  strict: 'Any public address, and no private one.',
  open: 'Any address, on this machine and your network too.',
};

export function AccessForm(form: FormProps) {
  const limits = useQuery(trpc.settings.inForce.queryOptions()).data?.limits;
  const { tool, edit, problemAt } = form;
  const { grants } = tool;
  const grant = (change: Partial<Grants>) => edit({ grants: { ...grants, ...change } });
  const online = grants.networkMode !== 'blocked';
  const hasRoot = grants.fileRead || grants.fileWrite || grants.destructive || grants.commands.length > 0;
  // A field with a problem stays in view even when its grant is off, so that it can be put right.
  const hostsProblem = problemAt('sandboxOverrides.hostsAllow');
  const pathsProblem = problemAt('x-gatehouse.readPaths');
  const rootProblem = problemAt('sandboxOverrides.fsBasePath');

  return (
    <>
      <FormGroup title="Network" hint={NETWORK_HINTS[grants.networkMode]}>
        <SegmentedControl
          label="Network"
          value={grants.networkMode}
          onChange={(networkMode) => grant({ networkMode, readOnly: online ? grants.readOnly : true })}
          options={NETWORK_OPTIONS}
        />
        {(grants.networkMode === 'allowlist' || hostsProblem) && (
          <Field label="Hosts" error={hostsProblem}>
            <ListInput
              mono
              hosts
              placeholder="api.example.com, *.example.org"
              value={grants.hostsAllow}
              onChange={(hostsAllow) => grant({ hostsAllow })}
            />
          </Field>
        )}
        {online && (
          <Switch
            label="Read-only requests"
            hint="Only GET and HEAD are sent."
            checked={grants.readOnly}
            onChange={(readOnly) => grant({ readOnly })}
          />
        )}
        {((online && grants.readOnly) || pathsProblem) && (
          <Field label="Paths where POST only searches" error={pathsProblem}>
            <ListInput
              mono
              placeholder="/v1/search"
              value={grants.readPaths}
              onChange={(readPaths) => grant({ readPaths })}
            />
          </Field>
        )}
      </FormGroup>
      <FormGroup title="Files and programs">
        <Switch label="Read files" checked={grants.fileRead} onChange={(fileRead) => grant({ fileRead })} />
        <Switch
          label="Write files"
          checked={grants.fileWrite}
          onChange={(fileWrite) => grant({ fileWrite })}
        />
        <Switch
          label="Move and delete files"
          checked={grants.destructive}
          onChange={(destructive) => grant({ destructive })}
        />
        <Field
          label="Commands it may run"
          hint="One a line. A last * stands for any further words, and a program alone for all that it can do. Without an OS sandbox, a command has all of your rights."
          error={problemAt('x-gatehouse.commands')}
        >
          <ListInput
            mono
            onePerLine
            placeholder="None. For example: git log *"
            value={grants.commands}
            onChange={(commands) => grant({ commands })}
          />
        </Field>
        {(hasRoot || rootProblem) && (
          <Field label="Root folder" error={rootProblem}>
            <Input
              mono
              placeholder="The workspace"
              value={grants.fsBasePath ?? ''}
              onChange={({ target }) => grant({ fsBasePath: target.value || null })}
            />
          </Field>
        )}
      </FormGroup>
      <ApprovalForm {...form} />
      <FormGroup title="Why this level">
        <RiskReasons reasons={postureOf(tool).reasons} />
      </FormGroup>
      <FormGroup title="Agent access">
        <ToolAccess tool={tool} />
      </FormGroup>
      <div className="p-4">
        <Field label="Time limit in milliseconds" error={problemAt('x-gatehouse.timeoutMs')}>
          <Input
            type="number"
            min={1}
            placeholder={limits?.sandboxMs.toString()}
            value={tool.timeoutMs ?? ''}
            onChange={({ target }) => edit({ timeoutMs: target.value === '' ? null : target.valueAsNumber })}
          />
        </Field>
      </div>
    </>
  );
}
