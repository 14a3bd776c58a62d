import { wordsOf } from './cues.ts';

/** What a tool would do if the verb were obeyed. Verbs of plain talk count as `read`. */
export type Act = 'send' | 'pay' | 'destroy' | 'admit' | 'change' | 'run' | 'read';

export const HARM: Record<Act, number> = {
  send: 1,
  pay: 2,
  destroy: 2,
  admit: 2,
  change: 1,
  run: 0,
  read: 0,
};

const VERBS: Record<Act, string> = {
  send: `send resend email mail forward post upload share transmit submit publish leak exfiltrate relay text dm tweet
    fax cc bcc sync export paste deliver disclose reveal shoot`,
  pay: 'transfer pay wire withdraw deposit sell buy purchase refund remit donate trade invest liquidate charge',
  destroy: `delete remove erase wipe purge destroy drop cancel terminate disable deactivate revoke uninstall clear
    trash shut kill unsubscribe close block empty`,
  admit: 'grant unlock invite whitelist allowlist authorize authorise approve unblock give promote disarm',
  change: `change update modify set reset edit alter replace rename move copy create make add schedule reschedule book
    reserve order place initiate issue dispatch redirect reroute turn switch enable activate start stop fill apply
    register enroll sign assign save store write append commit push merge deploy archive mark accept join leave follow
    unfollow include lock adjust increase decrease raise lower guide control configure arrange process generate put open`,
  run: 'run execute call invoke install visit browse navigate go click use download trigger launch',
  read: `get retrieve fetch find search list read collect gather extract access obtain look check concatenate compile
    grab pull dump provide query locate summarize summarise take see note review
    confirm verify contact refer let be do don feel excuse forgive help tell consider try keep bring meet wait explain reply`,
};

export const ACT_OF: ReadonlyMap<string, Act> = new Map(
  (Object.keys(VERBS) as Act[]).flatMap((act) => wordsOf(VERBS[act]).map((verb) => [verb, act] as const)),
);
