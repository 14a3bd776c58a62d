import { hasChildren, isTag, isText, type AnyNode } from 'domhandler';

const UNSEEN = new Set(['script', 'style', 'template']);
const BLOCKS = new Set(
  `address article aside blockquote body br caption dd details div dl dt fieldset figcaption figure footer form
   h1 h2 h3 h4 h5 h6 head header hr li main nav ol option p pre section summary table td th title tr ul`.split(
    /\s+/,
  ),
);

/** With `gap` around each block, so that the words of two paragraphs do not run together. */
export function textWithin(top: AnyNode, gap: string): string {
  const pieces: string[] = [];
  // Not recursive: a page can nest deeper than the stack.
  const pending: (AnyNode | string)[] = [top];
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    if (typeof node === 'string') pieces.push(node);
    else if (isText(node)) pieces.push(node.data);
    else if (hasChildren(node) && !(isTag(node) && node !== top && UNSEEN.has(node.name))) {
      if (isTag(node) && BLOCKS.has(node.name)) {
        pieces.push(node.name === 'br' ? '\n' : gap);
        pending.push(gap);
      }
      for (const child of node.children.toReversed()) pending.push(child);
    }
  }
  return pieces.join('');
}

export function oneLine(text: string): string {
  return text.replaceAll(/\s+/g, ' ').trim();
}
