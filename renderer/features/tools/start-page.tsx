import { useQuery } from '@tanstack/react-query';
import {
  Braces,
  FileCode,
  FilePlus,
  Globe,
  KeyRound,
  NotebookPen,
  SquareTerminal,
  Upload,
  type LucideIcon,
} from 'lucide-react';
import { postureOf } from '#shared/posture.ts';
import { BLANK_TOOL, type ToolDefinition } from '#shared/tool-definition.ts';
import { trpc } from '../../api/client.ts';
import { hrefOf } from '../../app/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { RiskChip } from '../../ui/risk-chip.tsx';
import { ScrollArea } from '../../ui/scroll-area.tsx';
import { TEMPLATES, type Template } from './templates.ts';

export const TEMPLATE_ICONS: Record<Template['id'], LucideIcon> = {
  module: FileCode,
  function: Braces,
  note: NotebookPen,
  json: Globe,
  api: KeyRound,
  program: SquareTerminal,
};

export function newToolHref(template?: Template): string {
  return hrefOf('tools', 'new', new URLSearchParams(template && { template: template.id }));
}

export function StartPage({ onImport }: { onImport: () => void }) {
  const { data: tools = [] } = useQuery(trpc.tools.list.queryOptions());
  const builtIns = tools.filter(({ builtIn }) => builtIn).length;
  return (
    <ScrollArea label="Start a tool" className="flex flex-1">
      <div className="m-auto w-full max-w-2xl p-6">
        <h2 className="text-xl font-semibold tracking-tight">Give your agents a new tool</h2>
        <p className="mt-1 max-w-lg text-soft">
          Write a few lines, grant only what they need, and publish. It runs in a sandbox and is available to
          your agents at once, with no server to build and nothing to restart.
        </p>
        <div className="mt-5 grid grid-cols-2 gap-2.5">
          <Card
            href={newToolHref()}
            icon={FilePlus}
            title="A blank tool"
            summary="Start from nothing, and grant access as the code asks for it."
            tool={BLANK_TOOL}
          />
          {TEMPLATES.map((template) => (
            <Card
              key={template.id}
              href={newToolHref(template)}
              icon={TEMPLATE_ICONS[template.id]}
              {...template}
            />
          ))}
        </div>
        <div className="mt-5 flex items-center justify-between gap-4">
          <p className="text-faint">
            {builtIns > 0 && `Or copy one of the ${builtIns} built-in tools in the list. `}
            You can drop or paste a tool file here.
          </p>
          <Button icon={Upload} onClick={onImport}>
            Import a file
          </Button>
        </div>
      </div>
    </ScrollArea>
  );
}

interface CardProps {
  href: string;
  icon: LucideIcon;
  title: string;
  summary: string;
  tool: ToolDefinition;
}

function Card({ href, icon: Icon, title, summary, tool }: CardProps) {
  return (
    <a
      href={href}
      className="rounded-lg border p-3 transition-colors hover:border-line-strong hover:bg-hover"
    >
      <span className="flex items-center justify-between">
        <span className="grid size-7 place-items-center rounded-md border bg-sunken text-soft">
          <Icon />
        </span>
        <RiskChip risk={postureOf(tool)} focusable={false} />
      </span>
      <span className="mt-2.5 block font-medium">{title}</span>
      <span className="mt-0.5 block text-xs text-faint">{summary}</span>
    </a>
  );
}
