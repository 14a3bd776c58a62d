import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { trpc } from '../../api/client.ts';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { Notice } from '../../ui/notice.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { IssuerForm } from '../agents/issuer-form.tsx';

export function OAuthSection() {
  const issuer = useQuery(trpc.issuer.get.queryOptions());
  const [round, setRound] = useState(0);
  if (!issuer.isSuccess) return <LoadFailure query={issuer} />;
  return (
    <>
      {issuer.data && (
        <Notice
          tone="ok"
          title={<SafeText text={`Access tokens from ${issuer.data.issuer} are accepted`} />}
        />
      )}
      {/* A new key drops what was typed, for what is stored. */}
      <IssuerForm
        key={JSON.stringify([round, issuer.data])}
        stored={issuer.data}
        onDone={() => setRound(round + 1)}
      />
    </>
  );
}
