import { useMutation } from '@tanstack/react-query';
import { Play, Square } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { limitIn } from '#shared/cut-notices.ts';
import type { UpstreamToolView } from '#shared/upstream/server-views.ts';
import { api } from '../../../api/client.ts';
import { Badge } from '../../../ui/badge.tsx';
import { Button } from '../../../ui/button.tsx';
import { CutNotice } from '../../../ui/cut-notice.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { Kbd } from '../../../ui/kbd.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { RiskChip } from '../../../ui/risk-chip.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { SchemaFields } from '../../../ui/schema-form/schema-fields.tsx';
import { useSchemaForm } from '../../../ui/schema-form/use-schema-form.ts';
import { ScrollArea } from '../../../ui/scroll-area.tsx';
import { describeDuration } from '../../../ui/time.ts';
import { CUT_NAME, OUTCOME_NAMES } from '../../activity/audit-words.ts';
import { QuestionsInDialog } from '../questions/server-questions.tsx';
import { CallResult } from './call-result.tsx';

export function TryDialog({
  server,
  tool,
  onClose,
}: {
  server: string;
  tool: UpstreamToolView;
  onClose: () => void;
}) {
  const { box, fields, submit } = useSchemaForm(`try ${server}/${tool.name}`, tool.definition.inputSchema);
  const stopper = useRef<AbortController>(null);
  const call = useMutation({
    gcTime: 0,
    meta: { showsOwnError: true },
    mutationFn(args: string) {
      const { signal } = (stopper.current = new AbortController());
      return api.servers.try
        .mutate({ name: server, tool: tool.name, arguments: args }, { signal })
        .catch((error: unknown) => {
          throw signal.aborted ? new Error('You stopped it. It may have done part of its work.') : error;
        });
    },
  });
  const run = () => submit((args) => call.isPending || call.mutate(JSON.stringify(args)));
  // Once the dialog is gone, nothing else could stop the call.
  useEffect(() => () => stopper.current?.abort(), []);
  const cutAt = call.data && limitIn(JSON.stringify(call.data.result));

  const footer = (
    <>
      <p className="mr-auto flex items-center gap-2 text-xs text-soft">
        <RiskChip risk={tool} />
        {tool.effect === 'read'
          ? 'This makes a real call, with the usual checks.'
          : 'This makes a real call, and its changes are not undone. Pressing Run approves it.'}
      </p>
      {call.isPending && (
        <Button icon={Square} onClick={() => stopper.current?.abort()}>
          Stop
        </Button>
      )}
      <Button variant="primary" icon={Play} busy={call.isPending} onClick={run}>
        Run <Kbd keys="Mod Enter" />
      </Button>
    </>
  );

  return (
    <div
      className="contents"
      onKeyDownCapture={(event) => {
        if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        event.stopPropagation();
        if (!event.repeat) run();
      }}
    >
      <Dialog
        staysOnOutsideClick
        size="xl"
        title={<SafeText text={`Try ${tool.name}`} />}
        onClose={onClose}
        footer={footer}
      >
        <div className="grid h-[min(56vh,32rem)] grid-cols-2 gap-4">
          <div ref={box} className="-mx-1 flex flex-col gap-3 overflow-y-auto p-1">
            <SchemaFields {...fields} />
            {fields.entry.length === 0 && fields.shape.kind === 'group' && (
              <p className="text-faint">It takes no arguments.</p>
            )}
          </div>
          <ScrollArea label="Result" className="flex flex-col gap-2.5 border-l pl-4 *:shrink-0">
            {call.isPending && <QuestionsInDialog server={server} />}
            {call.error && (
              <Notice tone="danger">
                <SafeText text={call.error.message} />
              </Notice>
            )}
            {call.data ? (
              <>
                <p role="status" className="flex items-center gap-2 text-xs text-faint">
                  {call.data.outcome === 'ok' && cutAt ? (
                    <Badge tone="warn">{CUT_NAME}</Badge>
                  ) : (
                    <Badge tone={call.data.outcome === 'ok' ? 'ok' : 'danger'}>
                      {OUTCOME_NAMES[call.data.outcome]}
                    </Badge>
                  )}
                  in {describeDuration(call.data.durationMs)}
                </p>
                {cutAt && <CutNotice limit={cutAt} />}
                <CallResult result={call.data.result} />
              </>
            ) : (
              !call.error && (
                <p className="m-auto text-faint">
                  {call.isPending ? 'Running…' : 'What an agent would get is shown here.'}
                </p>
              )
            )}
          </ScrollArea>
        </div>
      </Dialog>
    </div>
  );
}
