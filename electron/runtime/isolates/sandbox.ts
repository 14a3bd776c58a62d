import { NO_GRANTS } from '#shared/grants.ts';
import type { SandboxError, SandboxReport } from '#shared/sandbox-report.ts';
import { messageOf } from '../../base/user-error.ts';
import { Connections } from '../network/connections.ts';
import { Call, CANCELLED } from './call.ts';
import type { Sandbox, SandboxJob, SandboxOptions } from './contract.ts';
import { PoolBusy, WorkerPool } from './pool/worker-pool.ts';
import { WorkerProcess } from './pool/worker-process.ts';

export function createSandbox(options: SandboxOptions): Sandbox {
  const pool = new WorkerPool(() => new WorkerProcess(options));
  const connections = new Connections(options.network);
  const running = new Set<Promise<SandboxReport>>();

  async function perform(type: 'run' | 'check', job: SandboxJob): Promise<SandboxReport> {
    try {
      return await pool.use(job.signal, options.limits.sandboxMs, (worker) =>
        new Call({ options, connections, worker, job }).perform(type),
      );
    } catch (cause) {
      const kind = cause instanceof PoolBusy ? 'timeout' : 'crashed';
      const error: SandboxError = job.signal.aborted ? CANCELLED : { kind, message: messageOf(cause) };
      return { ok: false, error, logs: [], accesses: [] };
    }
  }

  return {
    run(job) {
      const report = perform('run', job).finally(() => running.delete(report));
      running.add(report);
      return report;
    },
    async findSyntaxError({ code, codeType, module }) {
      const { signal } = new AbortController();
      const job = {
        code,
        codeType,
        module,
        bindings: {},
        grants: NO_GRANTS,
        timeoutMs: null,
        scratch: true,
        signal,
      };
      const report = await perform('check', job);
      return !report.ok && report.error.kind === 'syntax' ? report.error : null;
    },
    warm: () => pool.warm(),
    status: () => pool.use(new AbortController().signal, options.limits.sandboxMs, (worker) => worker.ready),
    async close() {
      await pool.close();
      await Promise.all(running);
      await connections.close();
    },
  };
}
