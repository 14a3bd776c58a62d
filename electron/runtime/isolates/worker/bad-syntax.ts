import type { Position } from './strip-types.ts';

export class BadSyntax extends Error {
  readonly position: Position | undefined;

  constructor(message: string, position?: Position) {
    super(`SyntaxError: ${message}`);
    this.position = position;
  }
}
