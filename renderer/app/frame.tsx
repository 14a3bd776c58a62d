import { Unplug } from 'lucide-react';
import { useEffect, useState } from 'react';
import { followHost } from '../api/live-updates.ts';
import { useSession } from '../api/session.ts';
import { PauseBanner } from '../features/agents/pause.tsx';
import { Prompt } from '../features/approvals/prompt.tsx';
import { useWaiting } from '../features/approvals/waiting.ts';
import { ConnectDialog } from '../features/connect/connect-dialog.tsx';
import { ServerQuestions } from '../features/servers/questions/server-questions.tsx';
import { useRoute } from './navigation.ts';
import { Palette } from './palette.tsx';
import { Rail } from './rail.tsx';
import { ScreenBoundary } from './screen-boundary.tsx';
import { screenOf } from './screens.ts';
import { useShortcuts } from './shortcuts.ts';

export function Frame() {
  const { id, title, Screen } = screenOf(useRoute().screen);
  const reachable = useSession((session) => session.reachable);
  const waiting = useWaiting().length;
  const [paletteOpen, setPaletteOpen] = useState(false);
  useShortcuts(() => setPaletteOpen(true));
  useEffect(followHost, []);
  useEffect(() => {
    document.title = `${waiting > 0 ? `(${waiting}) ` : ''}${title} · Gatehouse`;
    return () => {
      document.title = 'Gatehouse';
    };
  }, [title, waiting]);

  return (
    <div className="flex h-full">
      <Rail current={id} onOpenPalette={() => setPaletteOpen(true)} />
      <main className="relative my-2 mr-2 flex min-w-0 flex-1 flex-col overflow-hidden rounded-lg border bg-surface shadow-xs">
        {!reachable && (
          <p role="alert" className="flex items-center gap-2 border-b bg-l3-fill/12 px-4 py-1.5">
            <Unplug className="text-warn" />
            <span className="font-medium">Gatehouse is not answering.</span>
            <span className="text-soft">
              What you see may be out of date. If it has stopped, start it with “gatehouse”.
            </span>
          </p>
        )}
        <PauseBanner />
        <ScreenBoundary key={id}>
          <Screen />
        </ScreenBoundary>
      </main>
      <ServerQuestions />
      {paletteOpen && <Palette onClose={() => setPaletteOpen(false)} />}
      <ConnectDialog />
      <Prompt />
    </div>
  );
}
