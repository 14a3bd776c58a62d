import { useMutation, useQuery } from '@tanstack/react-query';
import type { CallEnd } from '#shared/playground.ts';
import type { Arguments, TestCase } from '#shared/tool-definition.ts';
import { api, trpc } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { toast } from '../../ui/toast.tsx';
import { flushDrafts, showStored } from '../tools/draft/open-drafts.ts';
import { TestDialog } from '../tools/forms/test-dialog.tsx';

async function latestDraftOf(key: string) {
  await flushDrafts();
  return { key, draft: (await api.tools.get.query({ key })).draft };
}

/** Only a tool that its author wrote here has test cases to add to. */
export function SaveAsTest({ toolId, args, end }: { toolId: string; args: Arguments; end: CallEnd }) {
  const tool = useQuery(trpc.tools.list.queryOptions()).data?.find(({ id }) => id === toolId);
  const opening = useMutation({ mutationFn: latestDraftOf });
  const save = useMutation({
    async mutationFn({ key, test }: { key: string; test: TestCase }) {
      const { draft } = await latestDraftOf(key);
      const definition = { ...draft, tests: [...draft.tests, test] };
      await showStored(await api.tools.saveDraft.mutate({ key, definition }));
    },
    onSuccess() {
      opening.reset();
      toast.done('Saved to the tool’s draft. It runs before each publish.');
    },
  });
  if (!tool || tool.builtIn) return null;
  return (
    <>
      <Button variant="ghost" size="sm" busy={opening.isPending} onClick={() => opening.mutate(tool.key)}>
        Save as a test…
      </Button>
      {opening.data && (
        <TestDialog
          toolName={opening.data.draft.name}
          params={opening.data.draft.params}
          test={{
            name: 'From the Playground',
            arguments: args,
            ...(end.outcome === 'ok' && { expected: end.result }),
          }}
          onSave={(test) => save.isPending || save.mutate({ key: tool.key, test })}
          onClose={opening.reset}
        />
      )}
    </>
  );
}
