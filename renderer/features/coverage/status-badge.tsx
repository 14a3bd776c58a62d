import { ShieldAlert, ShieldCheck, ShieldOff, type LucideIcon } from 'lucide-react';
import type { CoverageStatus } from '#shared/coverage/views.ts';
import { Badge, type Tone } from '../../ui/badge.tsx';

const LOOKS: Record<CoverageStatus, { tone: Tone; icon: LucideIcon }> = {
  Enforced: { tone: 'ok', icon: ShieldCheck },
  Partial: { tone: 'warn', icon: ShieldAlert },
  Off: { tone: 'danger', icon: ShieldOff },
};

export function StatusBadge({ status }: { status: CoverageStatus }) {
  return <Badge {...LOOKS[status]}>{status}</Badge>;
}
