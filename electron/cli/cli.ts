import { Command, CommanderError } from 'commander';
import { VERSION } from '../base/installation.ts';
import { messageOf } from '../base/user-error.ts';
import { addAgentCommands } from './commands/agent.ts';
import { addApprovalsCommands } from './commands/approvals.ts';
import { addAuditCommands } from './commands/audit.ts';
import { addChangesCommands } from './commands/changes.ts';
import { addConfigCommands } from './commands/config.ts';
import { addContractCommand } from './commands/contract.ts';
import { addCoverageCommand } from './commands/coverage.ts';
import { addDemoCommand } from './commands/demo.ts';
import { addDoctorCommand } from './commands/doctor.ts';
import { addExecCommands } from './commands/exec.ts';
import { addExplainCommand } from './commands/explain.ts';
import { addIssuerCommands } from './commands/issuer.ts';
import { addPauseCommands } from './commands/pause.ts';
import { addRecoveryCommands } from './commands/recovery.ts';
import { addRulesCommands } from './commands/rules.ts';
import { addScanCommands } from './commands/scan.ts';
import { addSecretCommands } from './commands/secret.ts';
import { addServeCommands, openApp } from './commands/serve.ts';
import { addServerCommands } from './commands/server.ts';
import { addSettingsCommands } from './commands/settings.ts';
import { addStdioCommands } from './commands/stdio.ts';
import { addTelemetryCommands } from './commands/telemetry.ts';
import { addToolCommands } from './commands/tool.ts';
import { fail, Output } from './common/output.ts';

const WRONG_USAGE = 2;

/** Sets the exit status: 0 done, 1 refused or failed, 2 wrong usage. */
export async function runCli(argv: string[]): Promise<void> {
  // A reader such as `head` may stop early, which is no failure of ours.
  process.stdout.on('error', () => process.exit());
  // Nor is a full disk or a closed pipe behind stderr a reason for the host to end.
  process.stderr.on('error', () => undefined);
  const { program, output } = createProgram();
  // With an action of its own, the program would take a misspelt command for its argument.
  if (argv.every((word) => word === '--json')) program.action(() => openApp(output));
  try {
    await program.parseAsync(argv, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
    else fail(messageOf(error));
  }
}

export function createProgram(): { program: Command; output: Output } {
  const program = new Command('gatehouse')
    .description('One guarded MCP endpoint for your agents. With no command, opens the app.')
    .version(VERSION)
    .option('--json', 'print JSON, for programs')
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Add --help to see how it is used.')
    .helpCommand(true)
    .exitOverride();
  const output = new Output(() => program.opts().json === true);
  for (const add of [
    addServeCommands,
    addDemoCommand,
    addStdioCommands,
    addExecCommands,
    addToolCommands,
    addServerCommands,
    addAgentCommands,
    addIssuerCommands,
    addApprovalsCommands,
    addRulesCommands,
    addChangesCommands,
    addExplainCommand,
    addPauseCommands,
    addSecretCommands,
    addSettingsCommands,
    addConfigCommands,
    addScanCommands,
    addAuditCommands,
    addCoverageCommand,
    addTelemetryCommands,
    addContractCommand,
    addDoctorCommand,
    addRecoveryCommands,
  ]) {
    add(program, output);
  }
  return { program, output };
}
