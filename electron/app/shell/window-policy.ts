import type { BrowserWindowConstructorOptions } from 'electron';

/** On disk, so that the page's journal of unsaved drafts outlasts a crash of the app. */
export const PARTITION = 'persist:gatehouse';

/** The page's own background, so that neither opening nor resizing flashes another colour. */
export function backgroundColor(isDark: boolean): string {
  return isDark ? '#0c0c0e' : '#f5f5f6';
}

export function windowOptions(isDark: boolean): BrowserWindowConstructorOptions {
  return {
    title: 'Gatehouse',
    width: 1320,
    height: 860,
    minWidth: 1024,
    minHeight: 700,
    show: false,
    autoHideMenuBar: true,
    backgroundColor: backgroundColor(isDark),
    webPreferences: {
      partition: PARTITION,
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      webviewTag: false,
      spellcheck: false,
    },
  };
}

/** Whether `url` is served by the host. A blob shares its maker's origin, but is not the host's page. */
export function isHostUrl(url: string, origin: string): boolean {
  const parsed = URL.parse(url);
  return parsed?.protocol === 'http:' && parsed.origin === origin;
}

export function mayRequest(url: string, origin: string): boolean {
  return isHostUrl(url, origin) || ['blob:', 'data:', 'devtools:'].some((scheme) => url.startsWith(scheme));
}

/** The copy buttons need the one permission that the page has. */
export function hasPermission(permission: string, requestingUrl: string, origin: string): boolean {
  return permission === 'clipboard-sanitized-write' && isHostUrl(requestingUrl, origin);
}
