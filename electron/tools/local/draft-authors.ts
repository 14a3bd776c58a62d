import { z } from 'zod';
import type { SealedRecords } from '../../storage/sealed-records.ts';

const authorSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** A person has edited the draft, so the agent can replace it no longer. */
  isTakenOver: z.boolean(),
});

/** The agent that wrote a draft. It is kept until the tool is published. */
export type DraftAuthor = z.infer<typeof authorSchema>;

export function readAuthor(records: SealedRecords, key: string): DraftAuthor | undefined {
  return authorSchema.safeParse(records.read(`draft-author ${key}`)).data;
}

export function writeAuthor(records: SealedRecords, key: string, author: DraftAuthor | undefined): void {
  records.write(`draft-author ${key}`, author);
}
