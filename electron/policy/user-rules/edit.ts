import { isSeq, parseDocument, visit } from 'yaml';
import type { UserRule } from '#shared/user-rules.ts';

const LAYOUT = { lineWidth: 0, flowCollectionPadding: false };

/** A rules file with one more rule, whose id gets a number if it is taken. The file's comments stay. */
export function withRule(
  text: string,
  taken: string[],
  { id: wanted, decision, reason, ...conditions }: UserRule,
): string {
  let id = wanted;
  for (let number = 2; taken.includes(id); number++) id = `${wanted}-${number}`;
  const document = parseDocument(text, { intAsBigInt: true });
  const rule = document.createNode({ id, ...conditions, decision, reason: reason || undefined });
  visit(rule, { Seq: (_, list) => void (list.flow = true) });
  const rules = document.get('rules');
  if (isSeq(rules) && rules.items.length > 0) rules.add(rule);
  else document.set('rules', document.createNode([rule]));
  return document.toString(LAYOUT);
}

export function withoutRule(text: string, index: number): string {
  const document = parseDocument(text, { intAsBigInt: true });
  document.deleteIn(['rules', index]);
  return document.toString(LAYOUT);
}
