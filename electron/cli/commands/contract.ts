import type { Command } from 'commander';
import { contractDifferences, readContract } from '../../tools/local/contract.ts';
import { fail, type Output } from '../common/output.ts';
import { readInputFile } from '../common/read-input.ts';
import { withControl } from '../common/with-control.ts';

export function addContractCommand(program: Command, output: Output): void {
  program
    .command('contract')
    .description("print an agent's tools/list, sorted, or compare it with a saved one")
    .option('--agent <name>', 'whose list', 'default')
    .option('--check <file>', 'print how the list differs from this file, and exit 1 if it does')
    .action(async ({ agent, check }: { agent: string; check?: string }) => {
      const contract = await withControl((control) => control.agents.contract.query({ name: agent }));
      if (check === undefined) return output.printFile(`${JSON.stringify(contract, null, 2)}\n`);
      const differences = contractDifferences(
        readContract(await readInputFile(check), check),
        contract.tools,
      );
      const ok = differences.length === 0;
      output.print({ ok, differences }, ok ? `The tools of ${agent} match ${check}.` : differences);
      const again = `gatehouse contract${agent === 'default' ? '' : ` --agent ${agent}`}`;
      if (!ok)
        fail(
          `The tools of ${agent} differ from ${check}. If that is intended, save the output of "${again}" there.`,
        );
    });
}
