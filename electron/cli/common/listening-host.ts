import { connectToHost, type ControlClient } from '../../api/control/terminal-client.ts';
import { resolveHome } from '../../storage/home.ts';
import { browserPresenter } from '../commands/serve.ts';
import { withControl } from './with-control.ts';

/** For a command that needs the window or a browser's callback: with no host running, one is started for the while. */
export async function withListeningHost(
  command: (control: ControlClient, isTemporary?: boolean) => Promise<void>,
  port?: number,
): Promise<void> {
  const home = resolveHome();
  if (await connectToHost(home)) return withControl(command);
  const { startHost } = await import('../../app/host.ts');
  const presenter = browserPresenter();
  const host = await startHost({
    home,
    nodePath: process.execPath,
    presenter,
    port,
    connectServers: false,
    warmSandbox: false,
  });
  return withControl((control) => command(control, true)).finally(() => host.close());
}
