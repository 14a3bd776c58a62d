import { create } from 'zustand';
import { PROOF_PATH, proofText } from '#shared/host-proof.ts';

interface Session {
  /** Kept in memory only. */
  secret: string | null;
  /** Never sent: the host proves itself with it, and unsaved forms are encrypted with it. */
  hostKey: string | null;
  /** Why there is no secret. */
  lack: 'starting' | 'no-link' | 'spent-link' | 'ended';
  reachable: boolean;
}

export const useSession = create<Session>(() => ({
  secret: null,
  hostKey: null,
  lack: 'starting',
  reachable: true,
}));

/** `fetch` as the signed-in person. It notices when the host is gone, or no longer knows the secret. */
export async function fetchSignedIn(url: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  const { secret, hostKey } = useSession.getState();
  const headers = new Headers(init?.headers);
  headers.set('Authorization', `Bearer ${secret}`);
  const send = async () => ((await isOwnHost(hostKey)) ? fetch(url, { ...init, headers }) : signedOut());
  const response = await send().catch((cause: unknown) => {
    if (init?.signal?.aborted) throw cause;
    throw new Error('Gatehouse is not responding. Check that it is still running.', { cause });
  });
  if (response.status === 401 && useSession.getState().secret === secret) {
    useSession.setState({ secret: null, hostKey: null, lack: 'ended' });
  }
  return response;
}

function signedOut(): Response {
  return Response.json({ error: 'This window is signed out.' }, { status: 401 });
}

/** Requests made together share one proof, and so keep their order. */
let proving: { hostKey: string; answer: Promise<boolean> } | undefined;

function isOwnHost(hostKey: string | null): Promise<boolean> {
  if (hostKey === null) return Promise.resolve(false);
  if (proving?.hostKey !== hostKey)
    proving = { hostKey, answer: askForProof(hostKey).finally(() => (proving = undefined)) };
  return proving.answer;
}

async function askForProof(hostKey: string): Promise<boolean> {
  const challenge = crypto.randomUUID();
  const bytesOf = (text: string) => new TextEncoder().encode(text);
  const key = await crypto.subtle.importKey(
    'raw',
    bytesOf(hostKey),
    { name: 'HMAC', hash: 'SHA-256' },
    false,
    ['sign'],
  );
  const expected = new Uint8Array(await crypto.subtle.sign('HMAC', key, bytesOf(proofText(challenge))));
  const answer = await (await fetch(`${PROOF_PATH}?${challenge}`)).text();
  return answer === Array.from(expected, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
