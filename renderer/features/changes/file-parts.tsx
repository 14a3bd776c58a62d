import { Undo2 } from 'lucide-react';
import type { ChangedFile } from '#shared/change-views.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import type { Undo } from './undo.tsx';

const KINDS = {
  added: { tone: 'ok', label: 'Added' },
  modified: { tone: 'neutral', label: 'Modified' },
  deleted: { tone: 'danger', label: 'Deleted' },
} as const;

export function FileKind({ file: { change, git } }: { file: ChangedFile }) {
  const { tone, label } = KINDS[change];
  return <Badge tone={tone}>{git !== undefined && change === 'modified' ? 'Git' : label}</Badge>;
}

interface UndoFileProps {
  file: ChangedFile;
  name: string;
  isLate?: boolean;
  undo: Undo;
}

export function UndoFile({ file: { path, isUndone }, name, isLate, undo }: UndoFileProps) {
  if (isUndone) return <span className="shrink-0 px-2 text-xs/6 text-faint">Undone</span>;
  return (
    <Button
      size="sm"
      variant="ghost"
      icon={Undo2}
      aria-label={`Undo ${name}${isLate ? ', with its late change' : ''}`}
      busy={undo.isBusyWith(path, isLate)}
      onClick={() => undo.run(path, isLate)}
    >
      Undo
    </Button>
  );
}

export function Paths({ paths }: { paths: string[] }) {
  return paths.map((path) => <SafeText key={path} text={path} className="block font-mono text-xs/5" />);
}
