import { UserError } from '../../base/user-error.ts';

// The messages of these failures follow the server's name: "github" exited with code 1.

/** The request or its answer was lost on the way. */
export class Lost extends UserError {
  /** False only if the server surely did not act on it. */
  readonly mayHaveRun: boolean;

  constructor(message: string, { mayHaveRun }: { mayHaveRun: boolean }) {
    super(message);
    this.mayHaveRun = mayHaveRun;
  }
}

export class SessionExpired extends Lost {
  constructor(options: { mayHaveRun: boolean }) {
    super('no longer knows this session.', options);
  }
}

/** Whether an error's words may be about an MCP session. Python's SDK answers an unknown one with the last phrase. */
export function mayMeanExpiry(message: string): boolean {
  return /session|initiali[sz]|^Invalid request parameters$/i.test(message);
}

export class HttpRefusal extends UserError {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export class RequestTimeout extends UserError {}

export class SignInNeeded extends UserError {}
