import { z } from 'zod';
import { revealHidden } from '#shared/visible-text.ts';
import type { StoreConnection } from './store-connection.ts';

export interface Bucket {
  key: string;
  perMinute: number;
}

/** The first of a call's buckets that had no token. */
export interface Shortfall {
  index: number;
  retryAfter: number;
}

/** Of two, the one with the higher version holds. */
export interface PauseMark {
  version: number;
  paused: boolean;
  /** The name of the machine that set it. */
  by: string;
}

export interface StoreRequest {
  hostId: string;
  /** The store's time in its last reply. */
  seenAt: number;
  /** Tells a store that lost its data from a new one. */
  hasUsedStore: boolean;
  /** What this host knows, which restores a pause that the store has lost. */
  pause: PauseMark;
  /** A resume lifts only the pause of that version. */
  change?: { paused: boolean; by: string; version: number } | undefined;
  /** Buckets that were used without the store. */
  drain?: string[] | undefined;
  /** A token from each in turn, until one has none. */
  take?: Bucket[];
}

export interface StoreReply {
  now: number;
  hosts: number;
  /** It lost its data within the last minute, so some hosts may not be counted yet. */
  isNew: boolean;
  pause: PauseMark;
  shortfall: Shortfall | null;
}

/**
 * All that a host asks of the store, in one atomic step on the store's clock.
 * A new store starts every bucket full, and one that has lost what a host has seen starts them empty. An emptied bucket fills only
 * after `SETTLE`, which makes up for the hosts that reconnect a moment later.
 */
const SCRIPT = `
local MINUTE, SETTLE, HOST_KEPT = 60000, 1000, 3600000
local call, request, team, hosts = redis.call, cjson.decode(ARGV[1]), KEYS[1], KEYS[2]
local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local kept = call('HMGET', team, 'heard', 'since', 'version', 'paused', 'by')
local heard, since = tonumber(kept[1]), tonumber(kept[2])
local isForgotten = call('ZADD', hosts, now, request.hostId) == 1 and now - request.seenAt < HOST_KEPT
if not heard and not request.hasUsedStore then since = now - MINUTE
elseif not heard or isForgotten or heard < request.seenAt or heard > now then since = now + SETTLE end

local pause = { version = tonumber(kept[3]) or 0, paused = kept[4] == '1', by = kept[5] or '' }
local known, change = request.pause, request.change
if known.version > pause.version or (known.version == pause.version and known.paused) then pause = known end
if change and (change.paused or change.version == pause.version) then
  pause = { version = math.max(now, pause.version + 1), paused = change.paused, by = change.by }
end
local paused = pause.paused and 1 or 0
call('HSET', team, 'heard', now, 'since', since, 'version', pause.version, 'paused', paused, 'by', pause.by)
call('ZREMRANGEBYSCORE', hosts, 0, now - HOST_KEPT)

local function keep(key, tokens, at)
  call('HSET', key, 'tokens', tokens, 'at', at, 'since', since)
  call('PEXPIRE', key, MINUTE + SETTLE)
end
for index = 3 + #request.rates, #KEYS do keep(KEYS[index], 0, now + SETTLE) end
local short, wait = 0, 0
for index, rate in ipairs(request.rates) do
  local last = call('HMGET', KEYS[2 + index], 'tokens', 'at', 'since')
  if tonumber(last[3]) ~= since then last = { 0, since } end
  local tokens = math.min(rate, last[1] + (now - last[2]) * rate / MINUTE)
  if tokens < 1 then
    short, wait = index, math.ceil((1 - tokens) * 60 / rate)
    break
  end
  keep(KEYS[2 + index], tokens - 1, now)
end
return { now, call('ZCARD', hosts), now - since < MINUTE and 1 or 0, pause.version, paused, pause.by, short, wait }
`;

const count = z.int().min(0);
const replySchema = z.tuple([count, count.min(1), count, count, count, z.string(), count, count]);

/** One round trip. It sends the script itself each time, as a store that had forgotten it would cost a second. */
export async function askStore(
  connection: StoreConnection,
  { take = [], drain = [], ...request }: StoreRequest,
): Promise<StoreReply> {
  const buckets = [...take.map(({ key }) => key), ...drain].map((key) => `gatehouse:bucket:${key}`);
  const keys = ['gatehouse:team', 'gatehouse:hosts', ...buckets];
  const argument = JSON.stringify({ ...request, rates: take.map(({ perMinute }) => perMinute) });
  const reply = replySchema.safeParse(
    await connection.send(['EVAL', SCRIPT, String(keys.length), ...keys, argument]),
  );
  if (!reply.success) throw new Error('its answer is not one that Valkey or Redis would give');
  const [now, hosts, isNew, version, paused, by, short, retryAfter] = reply.data;
  return {
    now,
    hosts,
    isNew: isNew === 1,
    pause: { version, paused: paused === 1, by: revealHidden(by).slice(0, 100).toWellFormed() },
    shortfall: short === 0 ? null : { index: short - 1, retryAfter },
  };
}
