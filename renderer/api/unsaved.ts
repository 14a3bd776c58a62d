import { useEffect, useLayoutEffect, useRef, useState } from 'react';
import { create } from 'zustand';
import { isRecord } from '#shared/is-record.ts';
import { useSession } from './session.ts';

const PREFIX = 'gatehouse.typed.';
const NONCE_BYTES = 12;

/**
 * A store for what is typed and not saved, which outlives its screen and a reload. It can hold a secret, and a browser
 * may write its storage to disk, so it is encrypted with a key that ends with the host.
 */
export function createUnsaved<State extends object>(name: string, initial: State) {
  const store = create<State>(() => initial);
  let queue = restore().catch(() => {});

  async function restore(): Promise<void> {
    const stored = sessionStorage.getItem(PREFIX + name);
    if (stored === null) return;
    const bytes = Uint8Array.from(atob(stored), (character) => character.charCodeAt(0));
    const cipher = { name: 'AES-GCM', iv: bytes.slice(0, NONCE_BYTES) };
    const json = await crypto.subtle.decrypt(cipher, await sessionKey(), bytes.slice(NONCE_BYTES));
    if (store.getState() === initial)
      store.setState(JSON.parse(new TextDecoder().decode(json), revive) as State, true);
  }

  async function keep(): Promise<void> {
    const json = new TextEncoder().encode(JSON.stringify(store.getState(), preserve));
    const iv = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
    const sealed = new Uint8Array(
      await crypto.subtle.encrypt({ name: 'AES-GCM', iv }, await sessionKey(), json),
    );
    const text = Array.from([...iv, ...sealed], (byte) => String.fromCharCode(byte)).join('');
    sessionStorage.setItem(PREFIX + name, btoa(text));
  }

  // Over the browser's quota, an older copy must not come back in its place.
  store.subscribe(() => {
    queue = queue.then(keep).catch(() => sessionStorage.removeItem(PREFIX + name));
  });
  return store;
}

const useForms = createUnsaved<Record<string, unknown>>('forms', {});

/** `useState` for one form's unsaved value. Undefined is for nothing typed. */
export function useUnsaved<Value>(form: string) {
  const value = useForms((forms) => forms[form]) as Value | undefined;
  return [value, (next: Value | undefined) => useForms.setState({ [form]: next })] as const;
}

const TYPED = 'typed in ';
const shownForms = new Set<string>();

/** A reload closes a dialog with no cleanup. Its text waits for it only until the person moves on. */
export function dropTypedOnNavigation(): void {
  const isLeftOver = (name: string) => name.startsWith(TYPED) && !shownForms.has(name);
  addEventListener('hashchange', () => dropUnsaved(...Object.keys(useForms.getState()).filter(isLeftOver)));
}

/**
 * `useState` that outlives a reload, but not its component: closing a dialog still discards what was typed in it.
 * If `form` changes, as when a new thing gets its id, the value moves along. Not for a field that holds only a secret, which is easily pasted again.
 */
export function useTyped<Value>(form: string, initial: Value | (() => Value)) {
  const name = TYPED + form;
  const keptAs = useRef(name);
  useLayoutEffect(() => {
    const typed = useForms.getState()[keptAs.current];
    if (keptAs.current !== name && typed !== undefined)
      useForms.setState({ [keptAs.current]: undefined, [name]: typed });
    keptAs.current = name;
  }, [name]);
  const [untouched] = useState(initial);
  const [value = untouched, setValue] = useUnsaved<Value>(name);
  const isMounted = useRef(false);
  useEffect(() => {
    isMounted.current = true;
    shownForms.add(name);
    return () => {
      isMounted.current = false;
      shownForms.delete(name);
      // In development, React undoes each effect once and runs it again at once.
      queueMicrotask(() => isMounted.current || dropUnsaved(name));
    };
  }, [name]);
  return [value, (next: Value) => setValue(next)] as const;
}

export function dropUnsaved(...forms: string[]): void {
  for (const form of forms)
    if (useForms.getState()[form] !== undefined) useForms.setState({ [form]: undefined });
}

/** What was typed while the save was on its way stays. */
export function dropIfSaved(form: string, saved: string): void {
  if (useForms.getState()[form] === saved) dropUnsaved(form);
}

async function sessionKey(): Promise<CryptoKey> {
  const hostKey = await new Promise<string>((resolve) => {
    const stop = useSession.subscribe(look);
    function look() {
      const { hostKey: known } = useSession.getState();
      if (known === null) return;
      stop();
      resolve(known);
    }
    look();
  });
  const bytes = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(`unsaved ${hostKey}`));
  return crypto.subtle.importKey('raw', bytes, 'AES-GCM', false, ['encrypt', 'decrypt']);
}

/** JSON would turn NaN, which stands for a mistyped number, into null, which often means no limit. */
function preserve(_key: string, value: unknown): unknown {
  if (value instanceof Map) return { $map: [...value] };
  return Number.isNaN(value) ? { $nan: true } : value;
}

function revive(_key: string, value: unknown): unknown {
  if (!isRecord(value)) return value;
  if (Array.isArray(value.$map)) return new Map(value.$map as [unknown, unknown][]);
  return value.$nan === true ? NaN : value;
}
