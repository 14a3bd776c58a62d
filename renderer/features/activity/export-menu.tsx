import { useMutation } from '@tanstack/react-query';
import { Braces, Download, Sheet } from 'lucide-react';
import type { AuditFilter, ExportFormat } from '#shared/audit-entries.ts';
import { api } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { Menu, MenuItem } from '../../ui/menu.tsx';

const MEDIA_TYPES: Record<ExportFormat, string> = { jsonl: 'application/jsonl', csv: 'text/csv' };

export function ExportMenu({ filter, disabled }: { filter: AuditFilter; disabled: boolean }) {
  const { mutate, isPending } = useMutation({
    mutationFn: (format: ExportFormat) => exportRows(filter, format),
  });
  return (
    <Menu
      trigger={
        <Button icon={Download} busy={isPending} disabled={disabled}>
          Export
        </Button>
      }
    >
      <MenuItem icon={Braces} disabled={isPending} onSelect={() => mutate('jsonl')}>
        JSON Lines
      </MenuItem>
      <MenuItem icon={Sheet} disabled={isPending} onSelect={() => mutate('csv')}>
        CSV, for a spreadsheet
      </MenuItem>
    </Menu>
  );
}

/** Saves every row that matches, not only those that the list has loaded. */
async function exportRows(filter: AuditFilter, format: ExportFormat): Promise<void> {
  // The browser can keep blobs on disk, which it cannot do with strings.
  const pages: Blob[] = [];
  let cursor: number | undefined;
  do {
    const page = await api.audit.exportPage.query({ filter, format, cursor });
    pages.push(new Blob([page.text]));
    cursor = page.nextCursor ?? undefined;
  } while (cursor !== undefined);

  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob(pages, { type: MEDIA_TYPES[format] }));
  link.download = `gatehouse-audit-${new Date().toISOString().slice(0, 10)}.${format}`;
  link.click();
  URL.revokeObjectURL(link.href);
}
