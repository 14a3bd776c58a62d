import { useQuery } from '@tanstack/react-query';
import { Plug } from 'lucide-react';
import { create } from 'zustand';
import { TIME_RANGE_NAMES, type TimeRange } from '#shared/safety-summary.ts';
import { trpc } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { ScreenHeader } from '../../ui/screen-header.tsx';
import { SegmentedControl } from '../../ui/segmented-control.tsx';
import { findRows } from '../activity/find-rows.ts';
import { openConnectDialog } from '../connect/connect-dialog.tsx';
import { Attention } from './attention.tsx';
import { Dashboard } from './dashboard.tsx';
import { FirstSteps } from './first-steps.tsx';

const RANGES = TIME_RANGE_NAMES.map((value) => ({ value, label: value }));

/** Outlives the screen, so that coming back from a figure's rows shows the same figures. */
const useRange = create<TimeRange>(() => '24h');

export function SafetyScreen() {
  const range = useRange();
  const lastCall = useQuery({
    queryKey: [...trpc.audit.pathKey(), 'in use'],
    queryFn: async ({ signal }) =>
      (await findRows({ types: ['call'], agentsOnly: true }, 1, signal)).length > 0,
    // Once an agent has called, there is no need to ask again.
    enabled: ({ state }) => state.data !== true,
  });
  const inUse = lastCall.data;
  return (
    <>
      <ScreenHeader title="Safety">
        {inUse && (
          <>
            <Button variant="ghost" icon={Plug} onClick={openConnectDialog}>
              Connect a client
            </Button>
            <SegmentedControl
              label="Time range"
              value={range}
              onChange={(picked) => useRange.setState(picked)}
              options={RANGES}
            />
          </>
        )}
      </ScreenHeader>
      <div className="@container relative flex-1 overflow-y-auto">
        <div className="mx-auto flex min-h-full max-w-7xl flex-col gap-3 p-4">
          <LoadFailure query={lastCall} />
          <Attention sayAllClear={inUse === true} />
          {inUse === true && <Dashboard range={range} />}
          {inUse === false && <FirstSteps />}
        </div>
      </div>
    </>
  );
}
