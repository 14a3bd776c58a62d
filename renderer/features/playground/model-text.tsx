import { ImageOff } from 'lucide-react';
import { memo, useDeferredValue, Component, type ReactNode } from 'react';
import Markdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { revealHidden } from '#shared/visible-text.ts';
import { isQuickToDraw } from './is-quick-to-draw.ts';
import './model-text.css';

interface MarkdownNode {
  value?: string;
  alt?: string | null;
  children?: MarkdownNode[];
}

/** After parsing, since an entity can spell a hidden character too. */
function revealAll(node: MarkdownNode): void {
  node.value &&= revealHidden(node.value);
  node.alt &&= revealHidden(node.alt);
  node.children?.forEach(revealAll);
}

/** An address can carry data out, so nothing is fetched and nothing can be clicked: each is spelled out. */
const COMPONENTS: Components = {
  a: ({ href = '', children }) => (
    <>
      {children}
      {href !== '' && children !== href && <span className="text-faint"> ({href})</span>}
    </>
  ),
  img: ({ src = '', alt }) => (
    <span className="rounded-sm border border-dashed border-line-strong px-1.5 py-0.5 text-xs text-faint box-decoration-clone">
      <ImageOff className="mr-1 inline align-text-bottom" />
      Image not loaded: {alt} {src !== '' && `(${src})`}
    </span>
  ),
  input: ({ checked }) => <span>{checked ? '☑' : '☐'}</span>,
};

/** The model's Markdown. HTML in it is shown as text. */
export const ModelText = memo(function ModelText({ text }: { text: string }) {
  const shown = useDeferredValue(text);
  const plain = <p className="whitespace-pre-wrap">{revealHidden(shown)}</p>;
  return (
    <div className="model-text">
      {!isQuickToDraw(shown) ? (
        plain
      ) : (
        <PlainFallback fallback={plain}>
          <Markdown remarkPlugins={[remarkGfm, () => revealAll]} components={COMPONENTS}>
            {shown}
          </Markdown>
        </PlainFallback>
      )}
    </div>
  );
});

/** Markdown nested deeply enough overflows the stack, which must not put a whole chat out of reach. */
class PlainFallback extends Component<{ fallback: ReactNode; children: ReactNode }> {
  override state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  override render() {
    return this.state.failed ? this.props.fallback : this.props.children;
  }
}
