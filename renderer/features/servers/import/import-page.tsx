import { FileSearch, SearchX } from 'lucide-react';
import { useEffect } from 'react';
import { countOf } from '#shared/count.ts';
import { EmptyState } from '../../../ui/empty-state.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { ScrollArea } from '../../../ui/scroll-area.tsx';
import { useIsConnecting } from '../../connect/connect-dialog.tsx';
import { PaneHeader } from '../pane-header.tsx';
import { CandidateCard } from './candidate-card.tsx';
import { rereadConfigs, useServerImport, type FoundConfig } from './found-configs.ts';
import { ImportBar } from './import-bar.tsx';
import { SourcePicker } from './source-picker.tsx';

export function ImportPage() {
  const { configs, failure } = useServerImport();
  const isConnecting = useIsConnecting();
  useEffect(() => {
    const reread = () => void rereadConfigs();
    if (!isConnecting) reread();
    addEventListener('focus', reread);
    return () => removeEventListener('focus', reread);
  }, [isConnecting]);
  const telling = configs?.filter(({ servers, problems }) => servers.length + problems.length > 0);
  return (
    <>
      <PaneHeader title="Import" />
      <div className="border-b px-4 py-2.5">
        <SourcePicker />
      </div>
      {failure && (
        <Notice tone="danger" className="m-4 mb-0">
          <SafeText text={failure} />
        </Notice>
      )}
      {!telling && (
        <EmptyState icon={FileSearch} title="Import the servers that you already use">
          Gatehouse can read the configs of Claude, Cursor, VS Code, Copilot, Codex, Gemini CLI, Windsurf and
          Devin Desktop. It never writes to them, and starts nothing until you confirm.
        </EmptyState>
      )}
      {telling?.length === 0 && (
        <EmptyState icon={SearchX} title="No client uses a server without Gatehouse">
          {countOf(configs?.length ?? 0, 'config')} read. Servers that come with a client's extensions or its
          online account are not in these files.
        </EmptyState>
      )}
      {telling && telling.length > 0 && (
        <>
          <ScrollArea label="Servers found" className="flex-1">
            <div className="mx-auto flex max-w-4xl flex-col gap-5 p-4">
              <Summary configs={telling} />
              {telling.map((config) => (
                <ConfigSection key={config.path} config={config} />
              ))}
            </div>
          </ScrollArea>
          <ImportBar configs={telling} />
        </>
      )}
    </>
  );
}

function Summary({ configs }: { configs: FoundConfig[] }) {
  const candidates = configs
    .flatMap(({ path, servers }) => (path === null ? [] : servers))
    .map(({ candidate }) => candidate);
  const reached = candidates.filter(({ disabled }) => !disabled).length;
  const secrets = candidates.flatMap(({ plainSecrets }) => plainSecrets).length;
  if (reached + secrets === 0) return null;
  return (
    <Notice tone="warn" title={`Your clients use ${countOf(reached, 'server')} without Gatehouse`}>
      {secrets > 0 && `Their configs hold ${countOf(secrets, 'secret')} in plain text.`}
    </Notice>
  );
}

function ConfigSection({ config }: { config: FoundConfig }) {
  const { client, path, servers, problems } = config;
  const title = client ?? (path === null ? 'Pasted text' : 'A file');
  return (
    <section aria-label={`${title} ${path ?? ''}`} className="flex flex-col gap-2">
      <div className="flex h-6 items-center gap-2">
        <h3 className="shrink-0 font-semibold">{title}</h3>
        <SafeText text={path ?? ''} className="mr-auto truncate font-mono text-xs text-faint" />
      </div>
      {problems.map((problem, index) => (
        <Notice key={index} tone="danger" title="Not read">
          <SafeText text={problem} />
        </Notice>
      ))}
      {servers.map((found) => (
        <CandidateCard key={found.key} found={found} config={config} />
      ))}
    </section>
  );
}
