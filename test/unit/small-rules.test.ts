import { expect, test } from 'vitest';
import { agentProfileSchema } from '#shared/agent-profile.ts';
import { describeBytes } from '#shared/limits.ts';
import { postureOf } from '#shared/posture.ts';
import { BLANK_TOOL } from '#shared/tool-definition.ts';
import { revealHidden } from '#shared/visible-text.ts';
import { obstacleTo } from '../../electron/policy/reach.ts';
import { RateBuckets } from '../../electron/state/agents/rate-buckets.ts';

test.each([
  ['*', true],
  ['local/*', true],
  ['*/get_*', true],
  ['local/g*_*r', true],
  ['local/get_user', true],
  ['local/get', false],
  ['local/get.user', false],
  ['local/get_user*user', false],
  ['other/*', false],
])('the pattern %s on local/get_user', (pattern, reaches) => {
  const tool = { id: 'local/get_user', source: 'local', posture: postureOf(BLANK_TOOL), withheld: null };
  expect(obstacleTo(tool, agentProfileSchema.parse({ tools: [pattern] })) === null).toBe(reaches);
});

test('a bucket refills at its rate and holds no more than a minute of it', () => {
  const buckets = new RateBuckets();
  const take = (seconds) => buckets.take('agent', 2, seconds * 1000);
  expect([0, 0, 0, 20, 30, 30, 3600, 3600, 3600].map(take)).toEqual([0, 0, 30, 10, 0, 30, 0, 0, 30]);
});

test.each([
  ['a\u200bb\u202ec\u001b[0m\rd\u{e0041}', 'a<U+200B>b<U+202E>c<U+001B>[0m<U+000D>d<U+E0041>'],
  ['a\u200db', 'a<U+200D>b'],
  ...['tab\tand\r\nlines', '👩🏽‍💻 ❤️ 1️⃣', 'می\u200cخواهم', 'क्\u200dष', 'Привет שלום'].map((text) => [
    text,
    text,
  ]),
])('hidden characters are shown, and ordinary ones are not: %#', (text, shown) => {
  expect(revealHidden(text)).toBe(shown);
});

test('a size of one is in the singular', () => {
  expect([0, 1, 2].map(describeBytes)).toEqual(['0 bytes', '1 byte', '2 bytes']);
});
