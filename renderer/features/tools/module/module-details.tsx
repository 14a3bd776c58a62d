import type { ToolDefinition } from '#shared/tool-definition.ts';
import { SafeText } from '../../../ui/safe-text.tsx';
import { TextBlock } from '../../../ui/value-viewer.tsx';

/** A module's packages and schemas, and with `files` the rest of its own code. */
export function ModuleDetails({ tool, files = false }: { tool: ToolDefinition; files?: boolean }) {
  const { module, inputSchema, outputSchema } = tool;
  if (!module) return null;
  const packages = module.packages.map(({ name, version }) => `${name} ${version}`);
  // An imported file can list what it likes, so the bundle itself decides whether there are any.
  if (module.bundle !== '') packages.push(`${Math.ceil(module.bundle.length / 1024)} KB of bundled code`);
  const parts = [
    ...(files ? Object.entries(module.files) : []),
    ['Packages', packages.join('\n')],
    ['Input schema', JSON.stringify(inputSchema, null, 2)],
    ['Output schema', JSON.stringify(outputSchema, null, 2)],
  ];
  return parts.map(
    ([title = '', text], index) =>
      text && (
        <div key={index} className="flex flex-col gap-1">
          <SafeText text={title} className="text-xs font-medium text-soft wrap-anywhere" />
          <TextBlock text={text} />
        </div>
      ),
  );
}
