import { useMutation } from '@tanstack/react-query';
import { clsx } from 'clsx';
import { ChevronDown, ChevronUp, MessageCircleQuestionMark } from 'lucide-react';
import { useEffect, useState } from 'react';
import { z } from 'zod';
import { rounded } from '#shared/exact-json.ts';
import type { ServerQuestionView } from '#shared/upstream/server-views.ts';
import { api } from '../../../api/client.ts';
import { Button, IconButton } from '../../../ui/button.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { SchemaFields } from '../../../ui/schema-form/schema-fields.tsx';
import { useSchemaForm } from '../../../ui/schema-form/use-schema-form.ts';
import { ScrollArea } from '../../../ui/scroll-area.tsx';
import { TextBlock } from '../../../ui/value-viewer.tsx';
import { Countdown } from '../../approvals/countdown.tsx';

/** A click that was meant for what lay here a moment ago must not answer. */
const DEAF_FOR_MS = 750;

const contentSchema = z.record(
  z.string(),
  z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]),
);

/**
 * Unlike an approval prompt, it stays in a corner, dims nothing and never takes the focus: a server must not
 * pass for Gatehouse, nor catch what was being typed elsewhere.
 */
export function QuestionCard({
  question,
  others,
  className,
}: {
  question: ServerQuestionView;
  others: number;
  className: string;
}) {
  const { id, server, agent, message, request } = question;
  const { box, fields, submit } = useSchemaForm(
    `question ${id}`,
    request.mode === 'form' ? request.schema : {},
  );
  const [folded, setFolded] = useState(false);
  const [armed, setArmed] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setArmed(true), DEAF_FOR_MS);
    return () => clearTimeout(timer);
  }, []);

  const answer = useMutation({
    async mutationFn({ action, value }: { action: 'accept' | 'decline' | 'cancel'; value?: unknown }) {
      const content = contentSchema.optional().safeParse(rounded(value));
      if (!content.success) throw new Error(`${server} asks for more than an MCP form can hold. Decline it.`);
      await api.servers.answerQuestion.mutate({ id, action, content: content.data && JSON.stringify(value) });
    },
  });
  const deaf = !armed || answer.isPending || answer.isSuccess;
  const send = () =>
    submit((value) =>
      answer.mutate({ action: 'accept', value: request.mode === 'form' ? value : undefined }),
    );

  return (
    <aside
      aria-label={`Question from the server ${server}`}
      className={clsx('flex flex-col overflow-hidden', className)}
    >
      <div className="flex items-center gap-2 py-1.5 pr-1.5 pl-3.5">
        <MessageCircleQuestionMark className="text-faint" />
        <h2 role="status" className="mr-auto truncate font-medium">
          The server {server} asks
        </h2>
        <Countdown until={question.expiresAt} />
        <IconButton
          icon={folded ? ChevronDown : ChevronUp}
          label={folded ? 'Show the question' : 'Collapse'}
          onClick={() => setFolded(!folded)}
        />
      </div>
      {!folded && (
        <>
          <p className="border-y bg-sunken px-3.5 py-2 text-xs text-soft">
            This text comes from the server{agent && `, during a call by ${agent}`}. It is not an approval.{' '}
            {request.mode === 'form'
              ? 'Your answer goes to the server, so do not enter a password or key.'
              : 'Open the page only if you expected it.'}
          </p>
          <ScrollArea label="The server's question" className="flex flex-col gap-3 p-3.5 *:shrink-0">
            <blockquote className="border-l-2 border-line-strong pl-2.5 whitespace-pre-wrap wrap-anywhere">
              <SafeText text={message} />
            </blockquote>
            {request.mode === 'form' ? (
              <div ref={box} className="flex flex-col gap-3">
                <SchemaFields {...fields} />
              </div>
            ) : (
              <Page url={request.url} />
            )}
          </ScrollArea>
          <div className="flex items-center gap-2 border-t py-2.5 pr-3.5 pl-1">
            <Button variant="ghost" disabled={deaf} onClick={() => answer.mutate({ action: 'cancel' })}>
              Dismiss
            </Button>
            <span className="mr-auto text-xs text-faint">{others > 0 && `${others} more`}</span>
            <Button disabled={deaf} onClick={() => answer.mutate({ action: 'decline' })}>
              Decline
            </Button>
            <Button disabled={deaf} onClick={send}>
              {request.mode === 'form' ? 'Send to the server' : 'Open the page'}
            </Button>
          </div>
        </>
      )}
    </aside>
  );
}

function Page({ url }: { url: string }) {
  return (
    <div className="flex flex-col gap-1.5">
      <p className="text-soft wrap-anywhere">
        It wants to open a page on{' '}
        <SafeText text={URL.parse(url)?.host ?? ''} className="font-medium text-ink" />.
      </p>
      <TextBlock text={url} />
    </div>
  );
}
