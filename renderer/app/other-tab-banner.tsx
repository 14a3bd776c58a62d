import { useMutation } from '@tanstack/react-query';
import { AppWindow } from 'lucide-react';
import { useRef } from 'react';
import { answerTab } from '../api/other-tabs.ts';
import { useStrayInputGuard } from '../features/approvals/stray-input-guard.ts';
import { Button } from '../ui/button.tsx';

/** It can appear where a form's buttons just were, so it is guarded as an approval is. */
export function OtherTabBanner({ tab }: { tab: string }) {
  const box = useRef<HTMLDivElement>(null);
  const armed = useStrayInputGuard(box);
  const answer = useMutation({ mutationFn: (isAllowed: boolean) => answerTab(tab, isAllowed) });
  return (
    <div
      ref={box}
      role="alert"
      className="order-last flex items-center gap-2 border-t bg-l3-fill/12 py-1.5 pr-2 pl-4"
    >
      <AppWindow className="text-warn" />
      <span className="font-medium">Another tab asks to be signed in.</span>
      <span className="mr-auto text-soft">Agree only if you opened it.</span>
      <Button size="sm" aria-disabled={!armed} onClick={() => answer.mutate(false)}>
        Refuse
      </Button>
      <Button size="sm" aria-disabled={!armed} onClick={() => answer.mutate(true)}>
        Sign it in
      </Button>
    </div>
  );
}
