import type { Finding } from '#shared/scan/finding.ts';
import type {
  FeatureName,
  ServerPartView,
  ServerView,
  UpstreamToolView,
} from '#shared/upstream/server-views.ts';

/** One entry of a server's ledger. */
export type Item = UpstreamToolView | ServerPartView;

const PART_TITLES: Record<FeatureName, string> = {
  ':instructions': 'Instructions',
  ':prompts': 'Prompts',
  ':resources': 'Resources',
};

export const isTool = (item: Item): item is UpstreamToolView => 'exposedAs' in item;

export const titleOf = (item: Item): string => (isTool(item) ? item.name : PART_TITLES[item.name]);

export const itemsOf = ({ tools, parts }: ServerView): Item[] => [...tools, ...parts];

export const hasVerdict = ({ findings }: Item, verdict: Finding['verdict']): boolean =>
  findings.some((finding) => finding.verdict === verdict);

export const hasChanged = ({ state }: Item): boolean =>
  state === 'AWAITING_REREVIEW' || state === 'REVOKED_TAMPERED';

export const isWaiting = (item: Item): boolean => item.state === 'AWAITING_REVIEW' || hasChanged(item);

export const isAcceptable = (item: Item): boolean => item.state !== 'ACTIVE' && !hasVerdict(item, 'block');

/** What one action may accept together. */
export const isNewAndClean = (item: Item): boolean =>
  item.state === 'AWAITING_REVIEW' && !hasVerdict(item, 'block') && !hasVerdict(item, 'warn');

/** Nothing but the server's own annotation says that it only reads. */
export const isUnverifiedRead = (item: Item): boolean =>
  isTool(item) &&
  item.effect === 'read' &&
  item.inferred.basis === 'annotation' &&
  item.choices.effect === null;
