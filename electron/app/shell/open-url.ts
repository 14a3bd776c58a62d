import { shell } from 'electron';
import { webPageUrl } from '../../base/presenter.ts';

export async function openUrl(url: string): Promise<void> {
  await shell.openExternal(webPageUrl(url));
}
