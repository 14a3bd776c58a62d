import type { Command } from 'commander';
import { issuerSchema, type Issuer, type IssuerSettings } from '#shared/issuer.ts';
import { parsedBy } from '../common/option-values.ts';
import type { Output } from '../common/output.ts';
import { awaitingApproval, withControl } from '../common/with-control.ts';

export function addIssuerCommands(program: Command, output: Output): void {
  const issuer = program
    .command('issuer')
    .description("accept an OAuth issuer's access tokens as well as agents' own");
  const print = (found: Issuer | null) => output.print(found, describe(found));

  issuer
    .command('set')
    .description('trust an issuer; "agent set NAME --subjects" then says who acts as which agent')
    .argument('<url>', "the issuer's address", parsedBy(issuerSchema.shape.issuer))
    .option('--audience <audience>', 'what its tokens have in "aud" (default: the address of /mcp)')
    .option(
      '--jwks-uri <url>',
      'where its keys are (default: from its metadata)',
      parsedBy(issuerSchema.shape.jwksUri),
    )
    .option('--ignore-scopes', "do not narrow a profile by a token's scopes")
    .action(async (url: string, options: Partial<IssuerSettings>) =>
      print(
        await withControl((control) =>
          awaitingApproval(control, () => control.issuer.set.mutate({ ...options, issuer: url })),
        ),
      ),
    );

  issuer
    .command('show')
    .description('show the trusted issuer')
    .action(async () => print(await withControl((control) => control.issuer.get.query())));

  issuer
    .command('remove')
    .description('stop accepting access tokens, at once')
    .action(async () => {
      await withControl((control) => control.issuer.remove.mutate());
      print(null);
    });
}

function describe(found: Issuer | null): string[] {
  if (!found) return ["No issuer is trusted: only agents' own tokens are taken."];
  return [
    `Issuer    ${found.issuer}`,
    `Keys      ${found.jwksUri}`,
    `Audience  ${found.audience ?? 'the address of /mcp'}`,
    `Scopes    ${found.ignoreScopes ? 'ignored' : 'narrow the profile'}`,
  ];
}
