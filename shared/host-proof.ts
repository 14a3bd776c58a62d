/**
 * Any program can take the host's address once the host has left it. So before a client sends anything of value, it asks
 * for `PROOF_PATH?CHALLENGE`, and expects the HMAC-SHA-256 of `proofText` under a secret of this run of the host.
 */
export const PROOF_PATH = '/api/proof';

export function proofText(challenge: string): string {
  return `gatehouse host ${challenge}`;
}
