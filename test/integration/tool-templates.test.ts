import { expect, it } from 'vitest';
import { findProblems } from '#shared/tool-problems.ts';
import { TEMPLATES } from '../../renderer/features/tools/templates.ts';
import { startTestHost } from '../support/host.ts';

it.each(TEMPLATES)(
  'the template "$title" is valid, and passes unless it needs the network',
  async ({ tool }) => {
    const host = await startTestHost();
    const publish = tool.grants.networkMode === 'blocked';
    expect(findProblems(tool)).toEqual([]);
    expect(await host.control.toolFiles.add.mutate({ tools: [tool], publish })).toMatchObject({
      added: [{ state: publish ? 'ACTIVE' : 'DRAFT', error: null }],
      refused: [],
    });
  },
);
