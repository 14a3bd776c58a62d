import { postureOf } from '#shared/posture.ts';
import { secretNamesOf } from '#shared/secret-names.ts';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import { asksEachCall } from '../../app/tool-server/decide-call.ts';
import type { Manifest } from '../../app/tool-server/manifest.ts';
import { localId } from '../../tools/local/local-tool.ts';

export function needsApproval(tool: ToolDefinition): boolean {
  const facts = { id: localId(tool.name), source: 'local', posture: postureOf(tool), withheld: null };
  return asksEachCall(facts, tool.grants.commands);
}

export function secretsOf(tools: ToolDefinition[]): string[] {
  return [...new Set(tools.flatMap((tool) => secretNamesOf(tool)))];
}

export function clientConfigOf({ name, tools }: Manifest, script: string) {
  const secrets = secretsOf(tools);
  const env = Object.fromEntries(secrets.map((secret) => [secret, '']));
  return { mcpServers: { [name]: { command: 'node', args: [script], ...(secrets.length > 0 && { env }) } } };
}

export function serverReadme(manifest: Manifest): string {
  const { name, id, version, tools } = manifest;
  const rows = tools.map((tool) => {
    const { inherent, reasons } = postureOf(tool);
    const grants = plain(reasons.map(({ text }) => text).join('. '));
    return `| \`${tool.name}\` | ${inherent} | ${grants} | ${needsApproval(tool) ? 'Each call' : 'No'} |`;
  });
  const secrets = secretsOf(tools).map((secret) => `\`${secret}\``);
  const packages = new Set(
    tools
      .flatMap(({ module }) => module?.packages ?? [])
      .map((each) => plain(`${each.name} ${each.version}`)),
  );
  return `# ${name}

A stdio MCP server, exported from Gatehouse ${version}. Each tool runs in a sandbox that holds it to its grants.
It needs Node 24 or 26, and no install. Add it to your client's config, with the path of this folder:

\`\`\`json
${JSON.stringify(clientConfigOf(manifest, `/path/to/${name}/server.cjs`), null, 2)}
\`\`\`

${
  secrets.length > 0
    ? `Set ${secrets.join(', ')} in \`env\`. The package holds no secret's value, and results show it as \`[secret:NAME]\`.`
    : 'It needs no secrets.'
}

| Tool | Risk level | Grants | Needs approval |
| --- | --- | --- | --- |
${rows.join('\n')}

## Approval

The server asks through your client (MCP elicitation), and cannot tell whether a person answered. If the client cannot
ask, or the question is over 8,000 characters, the call is refused. Add \`--allow TOOL\` to \`args\` to run a tool unasked.
With or without that, it asks about a call that would send a secret in its arguments, or that it sees cannot be taken back, such as a force push.

## Files and programs

The workspace is \`gatehouse-servers/${id}/workspace\` in \`~/.local/share\` (\`~/Library/Application Support\` on macOS;
under \`%LOCALAPPDATA%\\gatehouse-servers\` on Windows). Add \`--workspace DIR\` to \`args\` to use another folder.

A tool is refused if its root holds your whole home folder or overlaps a Gatehouse data folder, or if it could write to this package.
A tool that runs programs needs bubblewrap on Linux, and is refused on Windows. A program's connection to a host that is
not granted is refused, and its change to a protected file, such as a git hook, is put back.

## What stays in Gatehouse

**There is no undo, flow guard or audit log here.** Your rules, risk caps and rate limits do not apply. Results are not
scanned for injected instructions, and only these tools' own secrets are masked.

## Licences

\`server.cjs\` and \`runtime/\` are Gatehouse's code, under \`runtime/LICENSE\`. The \`licenses.md\` files in \`runtime/\` cover its libraries.
The tools in \`tools.json\` keep their authors' terms.${
    packages.size > 0
      ? ` They bundle ${[...packages].join(', ')}: add those packages' licences before you distribute this one.`
      : ''
  }
`;
}

function plain(text: string): string {
  return text.replaceAll(/\s+/g, ' ').replaceAll(/[\\|*`<[]/g, String.raw`\$&`);
}
