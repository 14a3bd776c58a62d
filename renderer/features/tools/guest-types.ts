import type { Grants } from '#shared/grants.ts';
// oxlint-disable-next-line import/default -- the bundler gives the file's text
import source from '#shared/guest-api.ts?raw';
// oxlint-disable-next-line import/default -- likewise
import toolSource from '#shared/tool-api.ts?raw';

/** The same globals, and the module `gatehouse/tool`. */
export function moduleDeclarations(grants: Grants): string {
  const globals = guestDeclarations(grants);
  const members = `${toolSource}\n${globals}`.replaceAll(/^(?:export )?(?:declare )?/gm, '');
  return `${globals}\ndeclare module 'gatehouse/tool' {\n${members}\n}`;
}

/**
 * The text of a .d.ts with every global of tool code, to be used without the DOM's or Node's types.
 * What the grants do not allow is marked deprecated, which an editor strikes through, with the grant it needs.
 */
export function guestDeclarations(grants: Grants): string {
  const missing: Record<string, string | false> = {
    networkMode: grants.networkMode === 'blocked' && 'network',
    fileRead: !grants.fileRead && 'file read',
    fileWrite: !grants.fileWrite && 'file write',
    destructive: !grants.destructive && 'move and delete',
    commands: grants.commands.length === 0 && 'programs',
  };
  return source
    .replaceAll(/^(?:export |\/\/.*)/gm, '')
    .replaceAll(/ @grant (\w+)/g, (_tag, grant: string) =>
      missing[grant] ? `\n * @deprecated Needs the ${missing[grant]} grant (${grant}).` : '',
    );
}
