import { hrefOf } from '../../app/navigation.ts';

export function changeHref(id: string): string {
  return hrefOf('changes', id);
}

export function conversationHref(conversation: string): string {
  return hrefOf('changes', null, new URLSearchParams({ conversation }));
}
