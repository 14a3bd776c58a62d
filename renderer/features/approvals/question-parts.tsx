import type { ApprovalView, ConsentView } from '#shared/approval-views.ts';
import { chatOfAgent } from '#shared/playground-agent.ts';
import { Notice } from '../../ui/notice.tsx';
import { RiskChip, RiskReasons } from '../../ui/risk-chip.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { Section } from '../../ui/section.tsx';
import { changedFilesOf, UnifiedDiff } from '../../ui/unified-diff.tsx';
import { TextBlock, ValueViewer } from '../../ui/value-viewer.tsx';
import { exposuresOf, useAgents } from '../agents/agent-status.ts';
import { PrincipalName } from '../agents/principal-name.tsx';
import { ResetButton } from '../agents/reset-button.tsx';
import { serverOfCaller } from '../agents/use-agent-words.ts';
import type { Question } from './waiting.ts';

export function QuestionTitle({ question }: { question: Question }) {
  if (question.kind === 'command') return <SafeText text={question.title} />;
  const { agent, subject, tool, host, diff } = question;
  const toolName = <SafeText text={tool} className="font-mono text-[0.95em]" />;
  if (diff !== null)
    return (
      <>
        {toolName} <span className="font-normal text-soft">wants to change</span>{' '}
        <SafeText text={changedFilesOf(diff)} />
      </>
    );
  if (host !== null)
    return (
      <>
        {toolName} <span className="font-normal text-soft">wants to connect to</span> <SafeText text={host} />
      </>
    );
  return (
    <>
      <PrincipalName agent={agent} subject={subject} />{' '}
      <span className="font-normal text-soft">wants to run</span> {toolName}
    </>
  );
}

export function QuestionBody({ question }: { question: Question }) {
  return (
    <div className="flex flex-col gap-3.5">
      {question.kind === 'call' ? <CallBody call={question} /> : <CommandBody command={question} />}
    </div>
  );
}

function CallBody({ call }: { call: ApprovalView }) {
  if (call.diff !== null) return <ChangeBody call={call} diff={call.diff} />;
  const count = Object.keys(call.arguments).length;
  const sources = [...new Set(call.privateText.map(({ source }) => source))];
  return (
    <>
      {call.host !== null && (
        <Section title="The connection">
          <p className="wrap-anywhere">
            <PrincipalName agent={call.agent} subject={call.subject} /> called{' '}
            <SafeText text={call.tool} className="font-mono text-[0.95em]" />, which is trying to connect to{' '}
            <SafeText text={call.host} className="font-medium" />. If you approve, it can send that host
            anything that it can read.
          </p>
        </Section>
      )}
      <Section title="Why this needs approval">
        <Bullets lines={call.reasons} />
        {/* A chat keeps what it has read, so its exposure cannot be cleared. */}
        {call.exposed && chatOfAgent(call.agent) === undefined && (
          <div className="mt-2">
            <Reset call={call} />
          </div>
        )}
      </Section>
      {call.preview !== null && (
        <Section title="The change that it would make">
          <UnifiedDiff diff={call.preview} />
        </Section>
      )}
      {call.message && (
        <Section title="From the tool’s author">
          <SafeText
            text={call.message}
            className="block border-l-2 border-line-strong pl-2.5 whitespace-pre-wrap wrap-anywhere"
          />
        </Section>
      )}
      <Section title={count > 1 ? `Arguments (${count})` : 'Arguments'}>
        {sources.length > 0 && (
          <p className="mb-1.5 text-xs text-warn wrap-anywhere">
            The highlighted text is private data from{' '}
            <SafeText text={sources.join(', ')} className="font-medium" />.
          </p>
        )}
        <ValueViewer
          value={call.arguments}
          marks={call.privateText.map(({ source, text }) => ({ text, title: `From ${source}` }))}
        />
      </Section>
      <Section title="The tool">
        <SafeText text={call.description} className="mb-1.5 block text-soft wrap-anywhere" />
        <RiskReasons reasons={call.risk.reasons} remedies={false} />
      </Section>
    </>
  );
}

/** A prompt keeps the reasons it was asked for, and so outlives the exposure. */
function Reset({ call: { agent, subject } }: { call: ApprovalView }) {
  const view = useAgents().data?.find(({ name }) => name === agent);
  if (!view || exposuresOf(view).some((each) => each.subject === subject))
    return <ResetButton agent={agent} subject={subject} isQuiet />;
  return (
    <p role="status" className="text-xs/6 text-faint">
      The agent has been reset. This call still needs approval.
    </p>
  );
}

function ChangeBody({ call, diff }: { call: ApprovalView; diff: string }) {
  return (
    <>
      <Section title="The change">
        <UnifiedDiff diff={diff} />
      </Section>
      <Section title="Why this needs approval">
        <Bullets lines={call.reasons} />
      </Section>
      {serverOfCaller(call.agent) === undefined ? (
        <Section title="The call that made it">
          <p className="mb-1.5 text-soft wrap-anywhere">
            <PrincipalName agent={call.agent} subject={call.subject} /> called{' '}
            <SafeText text={call.tool} className="font-mono text-[0.95em]" />
          </p>
          <ValueViewer value={call.arguments} />
        </Section>
      ) : (
        <Notice tone="warn">The server made this change by itself, outside any agent’s call.</Notice>
      )}
    </>
  );
}

function CommandBody({ command }: { command: ConsentView }) {
  return (
    <>
      <Notice tone="warn">
        This request came from a terminal command. Agents can run commands too, so approve only if you ran it
        or expected it.
      </Notice>
      {command.warnings && command.warnings.length > 0 && (
        <Notice tone="danger" title="Read this before you approve">
          <Bullets lines={command.warnings} />
        </Notice>
      )}
      {command.details.length > 0 && (
        <Section title="What approving allows">
          <Bullets lines={command.details} />
        </Section>
      )}
      {command.tools.map(({ name, risk, code }) => (
        <div key={name} className="flex flex-col gap-2">
          <div className="flex items-center gap-2">
            <SafeText text={name} className="font-mono font-medium wrap-anywhere" />
            <RiskChip risk={risk} />
          </div>
          {code !== undefined && (
            <>
              <RiskReasons reasons={risk.reasons} remedies={false} />
              <TextBlock text={code} />
            </>
          )}
        </div>
      ))}
    </>
  );
}

function Bullets({ lines }: { lines: string[] }) {
  return (
    <ul className="flex flex-col gap-1 wrap-anywhere marker:text-mark has-[li+li]:list-disc has-[li+li]:pl-4">
      {lines.map((line, index) => (
        <li key={index}>
          <SafeText text={line} />
        </li>
      ))}
    </ul>
  );
}
