import { describe, expect, test } from 'vitest';
import { connectWitness, PAIRINGS, post } from '../../fixtures/proxy/clients.ts';
import {
  addPlayServer,
  form,
  isExposed,
  MASK,
  sampling,
  SECRET,
  storeSecret,
  text,
} from '../../fixtures/proxy/play.ts';
import { startTestHost } from '../../support/host.ts';

const MARK = 'The server "up" asks this. It is not a Gatehouse approval.\n\n';
const accept = (name) => ({ action: 'accept', content: { name } });
const REPLY = { role: 'assistant', model: 'small', content: text('Paris') };
const visit = {
  method: 'elicitation/create',
  params: { mode: 'url', message: 'Sign in.', url: 'https://a.example/in', elicitationId: '1' },
};
const TOOLS = {
  get_name: { asks: [{ who: form('Your name?') }] },
  get_twice: { asks: [{ who: form(`Use ${SECRET}?`) }, { page: visit }] },
  get_answer: { asks: [{ model: sampling(`Is ${SECRET} in France?`, { includeContext: 'allServers' }) }] },
};
const answersOf = (up) => up.heard('answered');

async function nextQuestion(host) {
  await expect.poll(() => host.control.servers.questions.query()).toHaveLength(1);
  return (await host.control.servers.questions.query())[0];
}

describe.each(PAIRINGS)('with a %s client and a %s server', (clientEra, era) => {
  test("the client answers questions, which are marked as the server's", async () => {
    const host = await startTestHost();
    await storeSecret(host);
    const up = await addPlayServer(host, { era, tools: TOOLS }, { allowSampling: true });
    const exposedWhenAsked = [];
    const { call, told } = await connectWitness(host, clientEra, {
      capabilities: { elicitation: { form: {}, url: {} }, sampling: {} },
      async answer({ method, params }) {
        exposedWhenAsked.push(await isExposed(host));
        if (method === 'sampling/createMessage') return REPLY;
        return params.mode === 'url' ? { action: 'decline' } : accept('Ada');
      },
    });
    await call({ name: 'up_get_twice' });
    await call({ name: 'up_get_answer' });
    expect(told('elicitation/create')).toMatchObject([
      { message: `${MARK}Use ${MASK}?` },
      { message: `${MARK}Sign in.`, url: 'https://a.example/in' },
    ]);
    expect(told('sampling/createMessage')).toEqual([sampling(`Is ${MASK} in France?`).params]);
    expect(answersOf(up)).toEqual([
      { who: accept('Ada') },
      { page: { action: 'decline' } },
      { model: REPLY },
    ]);
    expect(exposedWhenAsked).toEqual([true, true, true]);
    expect(await host.rows({ types: ['call'] })).toMatchObject([{ outcome: 'ok' }, { outcome: 'ok' }]);
  });

  test('the window answers what the client cannot, and sampling is off', async () => {
    const host = await startTestHost();
    const up = await addPlayServer(host, { era, tools: TOOLS });
    const { call, told } = await connectWitness(host, clientEra, {
      capabilities: { sampling: {} },
      answer: () => REPLY,
    });
    const calling = call({ name: 'up_get_name' });
    const question = await nextQuestion(host);
    expect(question).toMatchObject({ server: 'up', agent: 'tester', message: 'Your name?' });
    expect(await host.control.approvals.list.query()).toEqual([]);
    await host.control.servers.answerQuestion.mutate({ id: question.id, ...accept('Ada') });
    expect((await calling).isError).toBeUndefined();

    const refused = await call({ name: 'up_get_answer' }).then(
      ({ content }) => content[0].text,
      ({ message }) => message,
    );
    expect(refused).toContain('sampling');
    expect(told('sampling/createMessage')).toEqual([]);
    expect(answersOf(up)).toEqual([{ who: accept('Ada') }]);
  });
});

test.each(['2025', '2026'])(
  "a %s client is told of an address that a server's error wants visited",
  async (era) => {
    const host = await startTestHost();
    const elicitations = [visit.params, { ...visit.params, url: 'file:///etc/passwd' }];
    await addPlayServer(host, {
      tools: { get_one: { error: { code: -32_042, message: 'Sign in first.', data: { elicitations } } } },
    });
    const error = await (await host.connect({ era })).call('up_get_one').catch((thrown) => thrown);
    expect(error.data.elicitations).toEqual([{ ...visit.params, message: `${MARK}Sign in.` }]);
    expect(error.message).toContain(era === '2026' ? 'https://a.example/in' : 'Sign in first.');
  },
);

describe("a 2026 client's parked call", () => {
  const CALL = { name: 'up_get_name', arguments: { id: 1 } };
  const inputResponses = { who: accept('Ada') };
  const INVALID = { error: { code: -32_602, data: { reason: 'invalid_request_state' } } };

  async function park(options) {
    const host = await startTestHost(options);
    const up = await addPlayServer(host, { era: '2026', tools: TOOLS });
    // A parked call counts among those that run at once.
    const token = await host.addAgent('tester', { maxConcurrent: 100 });
    const send = (params, as = token) => post(host, as, 'tools/call', { ...CALL, ...params });
    // It brings an answer that nobody has asked for.
    const { result } = await send({ inputResponses });
    expect(result).toMatchObject({
      resultType: 'input_required',
      requestState: expect.stringMatching(/^input_[\w-]{43}$/),
    });
    return { host, up, send, requestState: result.requestState };
  }

  test('goes on once, for its own agent and arguments', async () => {
    const { host, up, send, requestState } = await park();
    expect(await send({ inputResponses, requestState }, await host.addAgent('other'))).toMatchObject(INVALID);
    expect(await send({ inputResponses, requestState, arguments: { id: 2 } })).toMatchObject(INVALID);
    expect(await send({ inputResponses, requestState, name: 'up_get_twice' })).toMatchObject(INVALID);
    expect(await send({ inputResponses, requestState: `${requestState}x` })).toMatchObject(INVALID);
    expect(answersOf(up)).toEqual([]);
    expect(
      await send({ inputResponses: { ...inputResponses, extra: accept('Eve') }, requestState }),
    ).toMatchObject({ result: { resultType: 'complete' } });
    expect(await send({ inputResponses, requestState })).toMatchObject(INVALID);
    expect(answersOf(up)).toEqual([inputResponses]);
  });

  test('asks again for an answer that is missing or malformed', async () => {
    const { up, send, requestState } = await park();
    const { result } = await send({ inputResponses: { who: { action: 'perhaps' } }, requestState });
    expect(Object.keys(result.inputRequests)).toEqual(['who']);
    expect(result.requestState).not.toBe(requestState);
    await send({ inputResponses, requestState: result.requestState });
    expect(answersOf(up)).toEqual([inputResponses]);
  });

  test('expires', async () => {
    const { host, up, send, requestState } = await park({ limits: { clientAnswerMs: 50 } });
    await expect.poll(() => host.rows({ types: ['call'] })).toMatchObject([{ outcome: 'cancelled' }]);
    expect(await send({ inputResponses, requestState })).toMatchObject(INVALID);
    expect(answersOf(up)).toEqual([]);
  });

  test('makes room for newer ones', async () => {
    const { send, requestState } = await park();
    for (let n = 0; n < 32; n++) await send({});
    expect(await send({ inputResponses, requestState })).toMatchObject(INVALID);
  });

  test('does not go on once the agent has lost the tool', async () => {
    const { host, up, send, requestState } = await park();
    const basis = await host.control.agents.get.query({ name: 'tester' });
    await host.control.agents.update.mutate({
      name: 'tester',
      basis,
      profile: { ...basis, tools: ['local/*'] },
    });
    expect(await send({ inputResponses, requestState })).toMatchObject({
      result: { isError: true, content: [{ text: expect.stringContaining('taken from you') }] },
    });
    expect(answersOf(up)).toEqual([]);
  });

  test("ends when the agent's token is replaced", async () => {
    const { host } = await park();
    await host.control.agents.rotate.mutate({ name: 'tester' });
    await expect.poll(() => host.rows({ types: ['call'] })).toMatchObject([{ outcome: 'cancelled' }]);
  });
});
