import { expect, it } from 'vitest';
import { OUTCOMES } from '#shared/audit-entries.ts';
import { OUTCOME_GROUPS } from '../../../renderer/features/activity/outcome-groups.ts';

it('draws every outcome in exactly one series, so that the chart adds up to the figure', () => {
  expect(OUTCOME_GROUPS.flatMap(({ outcomes }) => outcomes).toSorted()).toEqual(OUTCOMES.toSorted());
});
