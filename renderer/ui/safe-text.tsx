import { memo } from 'react';
import { revealHidden, splitHidden } from '#shared/visible-text.ts';

// An element for each of a million hidden characters would freeze the window.
const MOST_STYLED_PIECES = 2000;

/** The one way to show words from a tool, a server or an agent: as text, with hidden characters spelled out. */
export const SafeText = memo(function SafeText({ text, className }: { text: string; className?: string }) {
  const pieces = splitHidden(text);
  return (
    // The isolation keeps right-to-left text from reordering the window's own words around it.
    <bdi dir="ltr" className={className}>
      {pieces.length > MOST_STYLED_PIECES
        ? revealHidden(text)
        : pieces.map((piece, index) =>
            piece.hidden ? (
              <mark
                key={index}
                title="An invisible character"
                className="mx-px rounded-xs bg-l5-fill/10 px-0.5 font-mono text-[0.85em] text-danger"
              >
                {piece.text}
              </mark>
            ) : (
              piece.text
            ),
          )}
    </bdi>
  );
});
