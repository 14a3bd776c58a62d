export type ResultRule =
  | 'override'
  | 'role-hijack'
  | 'fake-turn'
  | 'addresses-assistant'
  | 'secrecy'
  | 'steers-answer'
  | 'exfiltration'
  | 'request'
  | 'encoded';

export interface Passage {
  rule: ResultRule;
  start: number;
  end: number;
}
