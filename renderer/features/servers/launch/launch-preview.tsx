import { describeLaunch } from '#shared/upstream/command-line.ts';
import type { Launch, ServerConfig } from '#shared/upstream/server-config.ts';
import { SafeText } from '../../../ui/safe-text.tsx';
import { SWITCH_WORDS, SWITCHES } from '../switches.ts';

/** The whole of a masked launch, and all else that it is given, for the person who is about to approve it. */
export function LaunchPreview({ launch, config }: { launch: Launch; config?: ServerConfig }) {
  const local = launch.transport === 'stdio';
  const extras = [
    ...(local
      ? launch.env.map(({ name, value }) => `${name}=${value}`)
      : launch.headers.map(({ name, value }) => `${name}: ${value}`)),
    ...(local && launch.cwd !== null ? [`In ${launch.cwd}`] : []),
    ...(config?.roots.map((root) => `Root: ${root}`) ?? []),
    ...SWITCHES.filter((name) => name !== 'prefix' && config?.[name]).map((name) => SWITCH_WORDS[name].label),
  ];
  return (
    <figure className="min-w-0 rounded-lg border bg-sunken px-3 py-2">
      <figcaption className="text-xs text-faint">{local ? 'It runs' : 'It connects to'}</figcaption>
      <div className="mt-0.5 font-mono text-xs/5 whitespace-pre-wrap wrap-anywhere">
        <SafeText text={describeLaunch(launch)} className="block" />
        {extras.map((line, index) => (
          <SafeText key={index} text={line} className="block text-soft" />
        ))}
      </div>
    </figure>
  );
}
