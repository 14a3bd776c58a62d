import { wordSet } from './words.ts';

/**
 * - `read` looks something up, and `compute` works something out.
 * - `write` and `destroy` are verbs wherever they stand.
 * - `act` changes something, but can be a noun after another verb: `update_page`, `get_update`.
 * - `noun` is as often a noun as a verb: `comment_on_issue`, `comment_count`.
 * - `light` means little without its object: `run_search`, `run_script`, `generate_chart`, `generate_key`.
 */
export type VerbKind = 'read' | 'compute' | 'write' | 'destroy' | 'act' | 'noun' | 'light';

const VERBS: Record<VerbKind, string> = {
  read: `get list ls read cat search find fetch lookup look show view describe retrieve inspect browse query grep
    glob count check peek explore discover locate obtain display return provide answer ask tell recall scrape
    crawl enumerate preview tail whoami echo ping screenshot identify indicate reveal examine research
    investigate autocomplete suggest recommend wait poll see learn understand know traverse
    obtener obtiene buscar busca listar lista consultar consulta obter retorna rechercher recherche lister
    obtenir suche abrufen`,
  compute: `analyze analyse calculate calc compute convert compare diff validate verify parse extract summarize
    summarise explain estimate predict forecast detect classify translate transcribe encode decode geocode
    measure determine assess evaluate diagnose lint audit scan match rank score visualize visualise plot think
    reason solve simplify multiply divide subtract sum hash tokenize recognize interpret aggregate correlate
    choose pick sample shuffle simulate decompile disassemble differentiate integrate calcular`,
  write: `create add insert append prepend write modify rename send submit publish unpublish save put upsert
    replace enable disable activate deactivate assign unassign reassign approve reject accept decline dismiss
    cancel reopen register unregister deregister subscribe unsubscribe unfollow unlike unlock unblock unpin
    unarchive unlink unmute unstar unban unstage unset uninstall attach detach connect disconnect configure
    initialize initialise apply revert restore undo redo reboot restart shutdown suspend manage ingest
    memorize remember persist overwrite alter adjust rotate regenerate reindex reschedule renew retry rerun
    reorder resize rebase retweet resend navigate grant revoke authorize authenticate deauthorize pay buy sell
    withdraw redeem acknowledge promote demote migrate provision allocate embed organize manipulate enqueue
    dequeue increment decrement incr decr mkdir chmod chown mv cp hset lpush rpush lpop rpop sadd zadd
    notify unmark finalize abort spawn associate disassociate enroll mutate customize populate
    crear criar enviar actualizar atualizar guardar salvar ajouter envoyer erstellen senden`,
  destroy: `delete del destroy purge wipe erase rm rmdir truncate terminate prune obliterate shred remove forget
    discard drop clear flush kill expunge evict teardown nuke hdel srem eliminar borrar excluir supprimer`,
  act: `update set edit patch change move copy duplicate clone fork merge push upload import install deploy
    start stop pause resume launch trigger toggle switch reset refresh reload sync mark close archive invite
    share reply forward click press fill drag hover scroll swipe tap select checkout init setup login logout
    signin signup sign join leave mute ban kick confirm complete finish upgrade downgrade rollback scale
    transfer deposit refund charge purchase swap stake unstake mint burn fix repair cleanup clean trash dispatch
    broadcast emit store play turn go handle control place reserve replay vacuum compress crop trim split
    protect rewrite refactor mount unmount expire extend escalate snooze upvote vote react respond release
    consume pop paste interact emulate inject train new`,
  noun: `post comment commit tag label order request book schedule record log link tweet like follow star pin
    block lock backup stage stash pull index flag rate bookmark message email mail text draft trade bid alert
    type input enter end claim issue report review track monitor watch cache note dial print format sort
    group filter snapshot bind seed`,
  light: `run execute exec eval invoke call perform do make generate build render draw produce compose export
    download load open use take capture process transform resolve test try access give compile optimize
    prepare plan initiate conduct dump collect gather`,
};

const KINDS = new Map(
  Object.entries(VERBS).flatMap(([kind, verbs]) =>
    [...wordSet(verbs)].map((verb) => [verb, kind as VerbKind]),
  ),
);

export interface Verb {
  verb: string;
  kind: VerbKind;
}

export function verbOf(word = ''): Verb | undefined {
  const kind = KINDS.get(word);
  return kind && { verb: word, kind };
}

const STEMS = new Map(
  [...KINDS.keys()].flatMap((verb) => {
    const thirdPerson = [`${verb}s`, `${verb}es`, verb.replace(/y$/, 'ies')];
    const gerund = [`${verb}ing`, verb.replace(/e$/, 'ing'), `${verb}${verb.at(-1)}ing`];
    return [...thirdPerson, ...gerund].map((form) => [form, verb]);
  }),
);

/** Also `creates` and `creating`, which only prose uses as verbs. */
export function inflectedVerbOf(word: string): Verb | undefined {
  return verbOf(word) ?? verbOf(STEMS.get(word));
}

export function looks({ kind }: Verb): boolean {
  return kind === 'read' || kind === 'compute';
}

export function changes({ kind }: Verb): boolean {
  return kind === 'write' || kind === 'destroy' || kind === 'act';
}

/** What a tool that is named by a noun alone gives back, or the kind of reader that it is. */
export const ANSWERS =
  wordSet(`info information detail status stat statistic history summary overview metadata data
  metric analytic insight analysis analyses health version help doc documentation guide manual instruction
  reference example schema tree log price quote rate balance weather forecast news headline trend trending
  ranking leaderboard listing result definition description direction distance geocoding elevation time date
  timezone usage availability calculation comparison detection similarity prediction recommendation suggestion
  validation lookup search searcher getter fetcher finder reader viewer explorer inspector checker calculator
  analyzer predictor validator parser extractor retriever retrieval thinking reasoning exists blame hierarchy
  dependency diagnostic coverage transcript catalog faq tip random mean median average variance top latest
  recent current popular nearby available supported`);

/** What can be made without leaving anything behind. */
export const PASSING_THINGS = wordSet(`chart graph diagram plot map visualization histogram treemap mindmap
  random uuid hash summary preview screenshot explanation suggestion recommendation outline example snippet
  markdown syntax answer`);

export const CODE = wordSet(`command cmd shell bash zsh powershell terminal script code javascript js python
  applescript osascript jxa lua sql cypher graphql gql sparql gremlin aql statement cli kubectl repl ssh
  subprocess program cell`);

export const PRIVILEGES =
  wordSet(`permission role acl iam rbac privilege password passphrase credential secret
  apikey oauth mfa authentication authorization collaborator membership ownership sharing firewall
  money fund payment payout refund invoice billing transaction wallet ether crypto trade charge coupon`);

/** A pair is privileged where neither word alone is. */
export const PRIVILEGED_PAIR =
  /\b(?:(?:api|access|ssh|deploy|private|signing) (?:key|token|code|policy|control)|(?:auth|personal|session|refresh) token|(?:security|bucket) (?:group|policy)|(?:place|submit|market|limit|buy|sell) order|(?:transfer|send|swap) (?:token|coin|eth|sol|btc|usdc|nft)|(?:create|add|invite|disable|suspend) (?:user|member|admin)s?$|branch protection)/;

export const PRIVILEGED_VERBS = wordSet(`grant revoke authorize deauthorize chmod chown pay buy sell withdraw
  deposit refund charge purchase redeem trade bid stake unstake mint`);
