import { isDeeperThan } from '#shared/is-deeper-than.ts';
import { describeBytes } from '#shared/limits.ts';
import { Refusal, type GateParts, type Target } from './call.ts';
import { requireOutsideHome } from './home-paths.ts';
import { writeBack } from './write-back.ts';

export function check(gate: GateParts, target: Target): void {
  const { tool, args } = target;
  const { argumentBytes, argumentDepth } = gate.limits;
  // Depth comes first: measuring the size of something deep enough would overflow the stack.
  if (isDeeperThan(args, argumentDepth)) {
    throw new Refusal(
      'invalid',
      `The arguments are nested more than ${argumentDepth} levels deep. Send something flatter.`,
    );
  }
  if (Buffer.byteLength(JSON.stringify(args)) > argumentBytes) {
    throw new Refusal(
      'invalid',
      `The arguments are over the limit of ${describeBytes(argumentBytes)}. Send less at a time.`,
    );
  }
  requireOutsideHome(gate.home, target);
  writeBack(gate, target);
  const problems = tool.argumentProblems(args);
  if (problems.length > 0) {
    throw new Refusal(
      'invalid',
      `Invalid arguments for ${tool.listing.name}: ${problems.join('; ')}. Correct them and call again.`,
    );
  }
}
