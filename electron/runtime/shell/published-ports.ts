import { createServer, type Server } from 'node:net';
import { listenersOn, loopbackListeners } from '../network/listeners.ts';
import type { SandboxedProgram } from '../sandbox/sandboxed-program.ts';

const MOST_PORTS = 32;
const FIRST_UNPRIVILEGED = 1024;

/** Opens on this machine's loopback each port that a Linux sandbox listens on, so that its dev server works in a browser. */
export class PublishedPorts {
  readonly #program: SandboxedProgram;
  readonly #pid: number;
  /** The proxy's, and those that stand for granted hosts. */
  readonly #own: Set<number>;
  readonly #servers = new Map<number, Server>();

  constructor(program: SandboxedProgram, pid: number) {
    this.#program = program;
    this.#pid = pid;
    this.#own = this.#listening();
  }

  get size(): number {
    return this.#servers.size;
  }

  update(): void {
    const wanted = this.#listening().difference(this.#own);
    for (const port of this.#servers.keys()) if (!wanted.has(port)) this.#close(port);
    for (const port of wanted) {
      if (this.#servers.has(port) || this.#servers.size >= MOST_PORTS) continue;
      // A server of the user's on ::1 would otherwise lose some of its clients to the sandbox.
      if (port < FIRST_UNPRIVILEGED || listenersOn(port).length > 0) continue;
      const server = createServer((socket) =>
        this.#listening().has(port) ? this.#program.accept(port, socket) : socket.destroy(),
      );
      this.#servers.set(port, server.on('error', () => this.#close(port)).listen(port, '127.0.0.1'));
    }
  }

  close(): void {
    for (const port of this.#servers.keys()) this.#close(port);
  }

  #close(port: number): void {
    this.#servers.get(port)?.close();
    this.#servers.delete(port);
  }

  #listening(): Set<number> {
    try {
      return new Set(loopbackListeners(this.#pid).map(({ port }) => port));
    } catch {
      // The sandbox has just ended.
      return new Set();
    }
  }
}
