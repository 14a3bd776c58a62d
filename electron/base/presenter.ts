import { UserError } from './user-error.ts';

/** All that the host asks of whatever presents it: the Electron shell, or `gatehouse serve`. */
export interface Presenter {
  /** Brings the window up. `makeSignInLink` gives a link that signs one page in, once. */
  showWindow(makeSignInLink: () => string): void | Promise<void>;
  /** Opens a server's sign-in page in the user's browser. */
  openUrl(url: string): Promise<void>;
  /** Called on each change of what waits for a person. */
  showWaiting(waiting: WaitingItem[]): void;
  /** Called at the start and on each change. For a tray. */
  showStatus?(status: TrayStatus): void;
}

/** What a person can change without opening the window. */
export interface TrayStatus {
  /** This host's own switch. */
  paused: boolean;
  isTeamPaused: boolean;
  setPaused(paused: boolean): void;
  exposed: { name: string; clear(): void }[];
}

/** A prompt in a line or two, safe to show outside the window: it holds no arguments. */
export interface WaitingItem {
  id: string;
  title: string;
  body: string;
}

/** A server picks the address, and the system would hand any other scheme to whatever program claims it. */
export function webPageUrl(url: string): string {
  const parsed = URL.parse(url);
  const isLoopback = ['localhost', '127.0.0.1', '[::1]'].includes(parsed?.hostname ?? '');
  if (parsed?.protocol === 'https:' || (parsed?.protocol === 'http:' && isLoopback)) return parsed.href;
  throw new UserError('Gatehouse opens only https pages, and http ones on this machine.');
}
