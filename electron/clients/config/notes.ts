import type { ImportNote } from '#shared/upstream/client-config/views.ts';
import { isPlaceholder } from '#shared/upstream/secret-signs.ts';
import type { Launch } from '#shared/upstream/server-config.ts';
import { stringsOf, type Fields } from './document.ts';

/** What the client did for an entry that does not come along with it. */
export function notesOnFields(fields: Fields): ImportNote[] {
  const only = stringsOf(fields.includetools ?? fields.enabledtools);
  const never = stringsOf(fields.excludetools ?? fields.disabledtools);
  const unasked = fields.trust === true || stringsOf(fields.autoapprove ?? fields.alwaysallow).length > 0;
  const ownSignIn = stringsOf(fields.authprovidertype).some((type) => type !== 'dynamic_discovery');
  return [
    only.length > 0 &&
      action(`The client uses only these tools: ${only.join(', ')}. Accept just those to keep it so.`),
    never.length > 0 &&
      action(`The client leaves out these tools: ${never.join(', ')}. Do not accept them, to keep it so.`),
    unasked &&
      info('The client runs some of its tools without asking. Here each tool has its own approval mode.'),
    'headershelper' in fields &&
      action(
        'The client runs a command to get its headers. Gatehouse does not: add the headers, or sign in.',
      ),
    ownSignIn &&
      action(
        'The client signs in with your Google credentials. Gatehouse does not: add an Authorization header.',
      ),
    fields.sandboxenabled === true &&
      action('The client runs it in a sandbox. Those rules are not imported: check its grants in Gatehouse.'),
  ].filter((note) => note !== false);
}

export function notesOnLaunch(launch: Launch): ImportNote[] {
  const local = launch.transport === 'stdio';
  const settings = local ? launch.env : launch.headers;
  const words = local ? [launch.command, ...launch.args] : [launch.url];
  const notes = [
    ...settings.filter(({ value }) => isPlaceholder(value)).map(({ name }) => name),
    ...(local ? launch.args : []).flatMap((argument, index) =>
      argument !== '' && isPlaceholder(argument.replace(/^[\w-]+=/, '')) ? [`Argument ${index + 1}`] : [],
    ),
  ].map((place) =>
    action(`${place} still holds a placeholder. Put the real value in the server's settings.`),
  );

  const folder = local ? launch.cwd : '/';
  const relative =
    folder === null
      ? words.some((word) => /^\.\.?(?:$|[\\/])|^\w[\w/\\.-]*\.(?:[cm]?[jt]s|py)$/.test(word))
      : !/^(?:[\\/$]|[A-Za-z]:)/.test(folder);
  if (relative)
    notes.push(action("It uses a relative path. Set its working folder in the server's settings."));

  const texts = [
    ...words,
    ...settings.map(({ value }) => value),
    ...(local ? [] : Object.values(launch.oauth)),
  ];
  const names = new Set(
    texts.flatMap((text) => [...text.matchAll(/\$\{(\w+)(?::-[^{}]*)?\}/g)].map(([, name]) => name)),
  );
  if (names.size > 0)
    notes.push(info(`It is given ${[...names].join(', ')} from the vault or your environment.`));
  return notes;
}

export function action(text: string): ImportNote {
  return { kind: 'action', text };
}

export function info(text: string): ImportNote {
  return { kind: 'info', text };
}
