import { agentProfileSchema, type AgentProfile } from '#shared/agent-profile.ts';

export type Problems = Partial<Record<keyof AgentProfile, string>>;

const WORDS: Problems = {
  ratePerMinute: 'Use a whole number from 1.',
  maxConcurrent: 'Use a whole number from 1 to 1000.',
  holdSeconds: 'Use 0 to 600 seconds.',
  toolRates: 'A tool limit needs a pattern, such as github/*, and a whole number from 1.',
  expiresAt: 'Enter a full date and time.',
  subjects: 'A subject has at most 255 characters.',
};

/** What is wrong with each field, in the form's words. */
export function problemsOf(profile: AgentProfile): Problems {
  const issues = agentProfileSchema.safeParse(profile, { reportInput: true }).error?.issues ?? [];
  return Object.fromEntries(
    issues.toReversed().map(({ path, input, message }) => {
      const field = path[0] as keyof AgentProfile;
      return [field, WORDS[field] ?? `“${String(input)}” is not valid: ${message}.`];
    }),
  );
}
