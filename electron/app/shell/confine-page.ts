import type { Session, WebContents } from 'electron';
import { hasPermission, isHostUrl, mayRequest } from './window-policy.ts';

/** Keeps a page, and the session it runs in, to the host at `origin`. Call it before loading anything. */
export function confinePage(page: WebContents, origin: string): void {
  const stayOnHost = (event: { url: string; preventDefault(): void }) => {
    if (!isHostUrl(event.url, origin)) event.preventDefault();
  };
  page.on('will-frame-navigate', stayOnHost);
  page.on('will-redirect', stayOnHost);
  page.on('will-attach-webview', (event) => event.preventDefault());
  page.setWindowOpenHandler(() => ({ action: 'deny' }));

  const { session } = page;
  session.setPermissionRequestHandler((_page, permission, answer, { requestingUrl }) =>
    answer(hasPermission(permission, requestingUrl, origin)),
  );
  session.setPermissionCheckHandler((_page, permission, requestingOrigin) =>
    hasPermission(permission, requestingOrigin, origin),
  );
  session.setDevicePermissionHandler(() => false);
  session.webRequest.onBeforeRequest(({ url }, answer) => answer({ cancel: !mayRequest(url, origin) }));
}

/** On Windows and Linux a session downloads dictionaries, whatever its windows' preferences say. */
export function disableSpellChecker(session: Session): void {
  session.setSpellCheckerLanguages([]);
  session.setSpellCheckerEnabled(false);
}
