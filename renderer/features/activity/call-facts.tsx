import { NO_GRANTS, type Grants } from '#shared/grants.ts';
import { Facts } from '../../ui/facts.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { Section } from '../../ui/section.tsx';
import { FilterLink, type ExactFilter } from './filter-link.tsx';
import type { Row } from './row.ts';

const text = (value: string | null | undefined) => value && <SafeText text={value} />;
const code = (value: string | null | undefined) => value && <SafeText text={value} className="font-mono" />;

/** What ties a call to others, and to the traces of the client and the server. */
export function CallIds({ call }: { call: Row<'call'> }) {
  const linked = (by: ExactFilter) =>
    call[by] && (
      <code>
        <FilterLink by={by} name={call[by]} />
      </code>
    );
  const claimed = {
    Client: text([call.client, call.protocol && `MCP ${call.protocol}`].filter(Boolean).join(' · ')),
    Session: linked('sessionId'),
    Request: code(call.requestId),
    Conversation: linked('conversation'),
  };
  return (
    <div className="flex flex-col gap-3 border-t pt-3 text-xs">
      {Object.values(claimed).some(Boolean) && (
        <Section title="Reported by the client, not verified">
          <Facts facts={claimed} />
        </Section>
      )}
      <Section title="Identifiers">
        <Facts
          facts={{
            Call: linked('callId'),
            Trace: linked('traceId'),
            Span: code(call.spanId),
            Fingerprint: code(call.fingerprint),
            Row: String(call.seq),
          }}
        />
      </Section>
    </div>
  );
}

export function GrantsInForce({ grants }: { grants: Partial<Grants> | undefined }) {
  const all = { ...NO_GRANTS, ...grants };
  const lines = [
    networkWords(all),
    fileWords(all),
    all.commands.length > 0 && `Run ${all.commands.join(', ')}`,
  ].filter((line) => line !== false);
  if (lines.length === 0) return 'None: no network, files or programs';
  return lines.map((line) => <SafeText key={line} text={line} className="block" />);
}

function networkWords({ networkMode, hostsAllow, readOnly, readPaths }: Grants): string | false {
  if (networkMode === 'blocked') return false;
  const hosts = {
    allowlist: hostsAllow.join(', ') || 'no host',
    strict: ['any public address', ...hostsAllow].join(', '),
    open: 'any address',
  }[networkMode];
  if (!readOnly) return `Connect to ${hosts}`;
  return `Read from ${hosts}${readPaths.length > 0 ? `, and POST to ${readPaths.join(', ')}` : ''}`;
}

function fileWords({ fileRead, fileWrite, destructive, fsBasePath }: Grants): string | false {
  const verbs = [fileRead && 'read', fileWrite && 'write', destructive && 'move, delete'].filter(Boolean);
  return verbs.length > 0 && `Files in ${fsBasePath ?? 'the workspace'}: ${verbs.join(', ')}`;
}
