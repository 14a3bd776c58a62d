import { Unplug, TriangleAlert } from 'lucide-react';
import { useEffect, useState, Component, Suspense, type ReactNode } from 'react';
import { followHost } from '../api/live-updates.ts';
import { useOtherTabs } from '../api/other-tabs.ts';
import { useSession } from '../api/session.ts';
import { PauseBanner } from '../features/agents/pause.tsx';
import { Prompt } from '../features/approvals/prompt.tsx';
import { useWaiting } from '../features/approvals/waiting.ts';
import { ConnectDialog } from '../features/connect/connect-dialog.tsx';
import { ServerQuestions } from '../features/servers/questions/server-questions.tsx';
import { Button } from '../ui/button.tsx';
import { EmptyState } from '../ui/empty-state.tsx';
import { SafeText } from '../ui/safe-text.tsx';
import { useRoute } from './navigation.ts';
import { OtherTabBanner } from './other-tab-banner.tsx';
import { Palette } from './palette.tsx';
import { Rail } from './rail.tsx';
import { screenOf } from './screens.ts';
import { useShortcuts } from './shortcuts.ts';

export function Frame() {
  const { id, title, Screen } = screenOf(useRoute().screen);
  const reachable = useSession((session) => session.reachable);
  const askingTab = useOtherTabs(({ asking }) => asking);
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
            <span className="font-medium">Gatehouse is not responding.</span>
            <span className="text-soft">
              What you see may be out of date. If it has stopped, start it with “gatehouse”.
            </span>
          </p>
        )}
        {askingTab !== null && <OtherTabBanner key={askingTab} tab={askingTab} />}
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

/** Keeps the rail and the approval prompt working when a screen fails to load or draw. */
class ScreenBoundary extends Component<{ children: ReactNode }, { failure: string | null }> {
  override state: { failure: string | null } = { failure: null };

  static getDerivedStateFromError(error: unknown) {
    return { failure: String(error) };
  }

  override render() {
    if (this.state.failure === null) return <Suspense>{this.props.children}</Suspense>;
    return (
      <EmptyState
        icon={TriangleAlert}
        title="This screen could not be shown"
        action={<Button onClick={() => location.reload()}>Reload the window</Button>}
      >
        <SafeText text={this.state.failure} />
      </EmptyState>
    );
  }
}
