import { readdirSync, readFileSync } from 'node:fs';

/** An idle event loop wakes itself with writes of this size, which are not counted. */
const WAKE_BYTES = 8;

/** A counter that could not be read is NaN, which differs from every reading. */
interface Counters {
  /** Time on a processor, over all of its threads. */
  ran: number;
  wrote: number;
  /** A write through a mapping shows only as a page fault. */
  faulted: number;
  /** Rises when a child of its own has ended. */
  reaped: number;
}

/** What each process in a Linux sandbox had done by some moment. */
export interface Activity {
  at: number;
  /** By process id and start time. */
  processes: Map<string, Counters>;
}

/** `proc` is the sandbox's own /proc. Reading each thread is slow, so it is left out for the `untimed` processes. */
export function activityIn(proc: string, untimed?: ReadonlySet<string>): Activity {
  const at = Date.now();
  const processes = idsIn(proc).map((pid): [string, Counters] => {
    const stat = textOf(`${proc}/${pid}/stat`);
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const id = `${pid} ${fields[19]}`;
    const [, bytes, writes] = /wchar: (\d+)[^]*syscw: (\d+)/.exec(textOf(`${proc}/${pid}/io`)) ?? [];
    const threads = untimed?.has(id) ? [] : idsIn(`${proc}/${pid}/task`);
    const times = threads.map((thread) => Number.parseInt(textOf(`${proc}/${pid}/task/${thread}/schedstat`)));
    const counters = {
      ran: times.reduce((sum, time) => sum + time, 0) || Number.NaN,
      wrote: Number(bytes) - WAKE_BYTES * Number(writes),
      faulted: Number(fields[7]) + Number(fields[9]),
      reaped: Number(fields[8]),
    };
    return [id, counters];
  });
  return { at, processes: new Map(processes) };
}

/** The processes whose counter differs. */
export function changedIn(counter: keyof Counters, earlier: Activity, now: Activity): string[] {
  const differs = (id: string) => earlier.processes.get(id)?.[counter] !== now.processes.get(id)?.[counter];
  return [...now.processes.keys()].filter(differs);
}

/** The processes that wrote, other than one answer of this size. Linux may count a write only after it has been read. */
export function writersBetween(earlier: Activity, now: Activity, answerBytes: number): string[] {
  const wrote = ({ processes }: Activity, id: string) => processes.get(id)?.wrote ?? Number.NaN;
  return changedIn('wrote', earlier, now).filter(
    (id) => wrote(now, id) - wrote(earlier, id) !== answerBytes - WAKE_BYTES,
  );
}

/** Also true if the sandbox could not be seen into, as before its start and after its end. */
export function hasStartedOrEndedAny(earlier: Activity, now: Activity): boolean {
  const { size } = now.processes;
  return size === 0 || size !== earlier.processes.size || changedIn('reaped', earlier, now).length > 0;
}

export function isMappedIn(proc: string, inode: number): boolean {
  const shared = new RegExp(String.raw`^\S+ ...s \S+ \S+ ${inode} `, 'm');
  return idsIn(proc).some((pid) => shared.test(textOf(`${proc}/${pid}/maps`)));
}

export function idsIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => /^\d+$/.test(name));
  } catch {
    return [];
  }
}

export function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
