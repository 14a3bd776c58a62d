import type { MovedServer, OwnServer } from '#shared/connect-views.ts';
import { countOf } from '#shared/count.ts';
import { Notice } from '../../ui/notice.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { Section } from '../../ui/section.tsx';
import { Checkbox } from '../../ui/toggles.tsx';
import { serverHref } from '../servers/addresses.ts';

interface OwnServersProps {
  servers: OwnServer[];
  move: string[];
  onChange: (move: string[]) => void;
}

/** Nothing is ticked at first: a tick beside the whole command is the approval to start it. */
export function OwnServers({ servers, move, onChange }: OwnServersProps) {
  if (servers.length === 0) return null;
  return (
    <Section title="Servers that it uses without Gatehouse">
      <div className="flex flex-col gap-2 rounded-lg border px-3 py-2">
        {servers.map(({ entry, target, stays, runsAs }, index) => (
          <Checkbox
            key={index}
            checked={stays === null && move.includes(entry)}
            disabled={stays !== null}
            onChange={(checked) =>
              onChange(checked ? [...move, entry] : move.filter((each) => each !== entry))
            }
            label={
              <>
                Move <SafeText text={entry} className="font-medium" /> behind Gatehouse
              </>
            }
            hint={
              stays === null && runsAs !== undefined ? (
                <SafeText
                  text={`It already runs there as ${runsAs}, so this only removes the client’s entry.`}
                />
              ) : (
                <SafeText text={stays ?? target} className={stays ? undefined : 'font-mono wrap-anywhere'} />
              )
            }
          />
        ))}
      </div>
      {servers.some(({ entry, runsAs }) => move.includes(entry) && runsAs === undefined) && (
        <p className="mt-1.5 text-xs text-faint">
          Gatehouse starts each one, with the folders and hosts that its command names as its sandbox grants,
          and removes it from the client’s config once it responds. Its tools then wait for your review.
        </p>
      )}
    </Section>
  );
}

export function MovedNotice({ moved, onLeave }: { moved: MovedServer; onLeave: () => void }) {
  const { entry, server, stays, awaitingReview } = moved;
  const outcome = stays === null ? 'is behind Gatehouse' : 'stays in the client';
  const waits =
    awaitingReview > 0 && `No agent can use its ${countOf(awaitingReview, 'definition')} until you accept.`;
  const link = server !== null && (
    <a href={serverHref(server)} onClick={onLeave} className="font-medium underline">
      {stays === null && waits ? 'Review' : 'Open'}
    </a>
  );
  return (
    <Notice
      tone={stays === null ? 'neutral' : 'warn'}
      title={<SafeText text={`${entry} ${outcome}`} />}
      action={link}
    >
      {stays === null ? waits : <SafeText text={stays} />}
    </Notice>
  );
}
