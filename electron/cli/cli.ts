import { Command, CommanderError } from 'commander';
import { VERSION } from '../base/installation.ts';
import { messageOf } from '../base/user-error.ts';
import { fail, Output } from './common/output.ts';

const WRONG_USAGE = 2;

type AddCommands = (program: Command, output: Output, subcommand: string) => void | Promise<void>;

/** Each file of commands, in the order of the help, under the commands that it adds. */
const COMMAND_FILES: Record<string, () => Promise<AddCommands>> = {
  'serve open': async () => (await import('./commands/serve.ts')).addServeCommands,
  demo: async () => (await import('./commands/demo.ts')).addDemoCommand,
  'stdio serve-windowless': async () => (await import('./commands/stdio.ts')).addStdioCommands,
  'exec hook': async () => (await import('./commands/exec.ts')).addExecCommands,
  tool: async () => (await import('./commands/tool.ts')).addToolCommands,
  server: async () => (await import('./commands/server.ts')).addServerCommands,
  agent: async () => (await import('./commands/agent.ts')).addAgentCommands,
  issuer: async () => (await import('./commands/issuer.ts')).addIssuerCommands,
  approvals: async () => (await import('./commands/approvals.ts')).addApprovalsCommands,
  rules: async () => (await import('./commands/rules.ts')).addRulesCommands,
  changes: async () => (await import('./commands/changes.ts')).addChangesCommands,
  explain: async () => (await import('./commands/explain.ts')).addExplainCommand,
  'pause resume': async () => (await import('./commands/pause.ts')).addPauseCommands,
  secret: async () => (await import('./commands/secret.ts')).addSecretCommands,
  settings: async () => (await import('./commands/settings.ts')).addSettingsCommands,
  config: async () => (await import('./commands/config.ts')).addConfigCommands,
  scan: async () => (await import('./commands/scan.ts')).addScanCommands,
  audit: async () => (await import('./commands/audit.ts')).addAuditCommands,
  coverage: async () => (await import('./commands/coverage.ts')).addCoverageCommand,
  telemetry: async () => (await import('./commands/telemetry.ts')).addTelemetryCommands,
  contract: async () => (await import('./commands/contract.ts')).addContractCommand,
  doctor: async () => (await import('./commands/doctor.ts')).addDoctorCommand,
  'restore move-key reset-key': async () => (await import('./commands/recovery.ts')).addRecoveryCommands,
};

/** Sets the exit status: 0 done, 1 refused or failed, 2 wrong usage. */
export async function runCli(argv: string[]): Promise<void> {
  // A reader such as `head` may stop early, which is no failure of ours.
  process.stdout.on('error', () => process.exit());
  // Nor is a full disk or a closed pipe behind stderr a reason for the host to end.
  process.stderr.on('error', () => undefined);
  const [command, subcommand] = argv.filter((word) => word !== '--json');
  const { program, output } = await createProgram(command, subcommand);
  // With an action of its own, the program would take a misspelt command for its argument.
  if (command === undefined)
    program.action(async () => (await import('./commands/serve.ts')).openApp(output));
  try {
    await program.parseAsync(argv, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
    else fail(messageOf(error));
  }
}

/** Loads only the file of `command`, if it names one, since loading takes longer than most commands do. */
export async function createProgram(
  command = '',
  subcommand = '',
): Promise<{ program: Command; output: Output }> {
  const program = new Command('gatehouse')
    .description('One guarded MCP endpoint for your agents. With no command, opens the app.')
    .version(VERSION)
    .option('--json', 'print JSON, for programs')
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Add --help to see how it is used.')
    .helpCommand(true)
    .exitOverride();
  const output = new Output(() => program.opts().json === true);
  const files = Object.entries(COMMAND_FILES);
  const named = files.find(([names]) => names.split(' ').includes(command));
  for (const [, load] of named ? [named] : files)
    await (
      await load()
    )(program, output, named ? subcommand : '');
  return { program, output };
}
