import { clsx } from 'clsx';
import { Shield, ShieldOff } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SandboxView } from '#shared/program-grants.ts';
import { SafeText } from '../../../ui/safe-text.tsx';

interface GrantsSummaryProps {
  sandbox: SandboxView;
  className?: string;
  /** Follows the summary on its line. */
  children?: ReactNode;
}

/** What a program may use, in a sentence or two. */
export function GrantsSummary({ sandbox: { enforced, summary }, className, children }: GrantsSummaryProps) {
  const Icon = enforced ? Shield : ShieldOff;
  return (
    <p role="note" aria-label="Sandbox" className={clsx('flex items-start gap-2', className)}>
      <Icon className={clsx('mt-0.75', enforced ? 'text-faint' : 'text-warn')} />
      <span className="min-w-0 wrap-anywhere">
        <SafeText text={summary} /> {children}
      </span>
    </p>
  );
}
