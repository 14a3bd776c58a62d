import { useState } from 'react';
import { wideCommandsOf } from '#shared/command-grants.ts';
import { LEVEL_NAMES } from '#shared/levels.ts';
import { defaultApproval, postureOf } from '#shared/posture.ts';
import { APPROVAL_MODES, type ApprovalMode } from '#shared/tool-definition.ts';
import { APPROVAL_WORDS } from '../../../ui/approval-words.ts';
import { ConfirmDialog } from '../../../ui/dialog.tsx';
import { Field } from '../../../ui/field.tsx';
import { FormGroup } from '../../../ui/form-group.tsx';
import { Textarea } from '../../../ui/input.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { RiskReasons } from '../../../ui/risk-chip.tsx';
import { SegmentedControl } from '../../../ui/segmented-control.tsx';
import type { FormProps } from './form-props.ts';

export function ApprovalForm({ tool, edit }: FormProps) {
  const [lowering, setLowering] = useState<ApprovalMode>();
  const { inherent, approval, reasons } = postureOf(tool);
  const usual = defaultApproval(inherent);
  const runsPrograms = tool.grants.commands.length > 0;
  const runsAnything = wideCommandsOf(tool.grants.commands).length > 0;
  // Auto still asks about all that cannot be undone, so it needs no waiver.
  const isLower = (mode: ApprovalMode) =>
    (mode !== 'auto' || runsAnything) && APPROVAL_MODES.indexOf(mode) < APPROVAL_MODES.indexOf(usual);
  const level = `${inherent} ${LEVEL_NAMES[inherent]}`;

  function pick(mode: ApprovalMode) {
    if (isLower(mode)) setLowering(mode);
    else edit({ approval: mode, approvalWaivedAt: null });
  }

  return (
    <FormGroup
      title="Approval"
      hint={
        runsAnything
          ? 'A tool whose commands are not all narrow always needs your approval.'
          : APPROVAL_WORDS[approval].hint
      }
    >
      <SegmentedControl
        label="Approval"
        value={approval}
        onChange={pick}
        options={APPROVAL_MODES.map((mode) => ({
          value: mode,
          label: APPROVAL_WORDS[mode].label,
          disabled: runsPrograms && isLower(mode),
        }))}
      />
      {isLower(approval) && (
        <Notice tone="warn">You turned off the approval that {level} normally needs.</Notice>
      )}
      {approval !== 'none' && (
        <Field label="Approval message" hint="May use {toolName} and {args}.">
          <Textarea
            className="min-h-7! py-0.75!"
            value={tool.promptTemplate}
            onChange={({ target }) => edit({ promptTemplate: target.value })}
          />
        </Field>
      )}
      {lowering && (
        <ConfirmDialog
          danger
          title="Let it run without your approval?"
          description={`At ${level}, a person normally approves each call. Without that, a prompt injection could use all of this access. Approval is needed again if the level rises.`}
          action="Stop asking me"
          onClose={() => setLowering(undefined)}
          onConfirm={() => {
            edit({ approval: lowering, approvalWaivedAt: inherent });
            setLowering(undefined);
          }}
        >
          <RiskReasons reasons={reasons} remedies={false} />
        </ConfirmDialog>
      )}
    </FormGroup>
  );
}
