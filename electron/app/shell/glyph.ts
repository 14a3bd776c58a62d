type Rgb = readonly [red: number, green: number, blue: number];

export interface GlyphColors {
  ink: Rgb;
  /** A rounded square behind the glyph. Without one, the background is transparent. */
  tile?: Rgb;
}

const GRID = 16;
const SAMPLE_OFFSETS = [0.125, 0.375, 0.625, 0.875];
const SAMPLES = SAMPLE_OFFSETS.flatMap((dy) => SAMPLE_OFFSETS.map((dx) => [dx, dy] as const));

/** A wall with three battlements and an arch. `x` and `y` are measured from the centre of the grid. */
function isInGatehouse(x: number, y: number): boolean {
  const side = Math.abs(x);
  const inWall = side < 5 && Math.abs(y) < 5;
  const inCrenel = y < -3 && side > 1 && side < 3;
  const inArch = Math.hypot(side, Math.min(y - 1, 0)) < 2;
  return inWall && !inCrenel && !inArch;
}

function isInTile(x: number, y: number): boolean {
  return Math.hypot(Math.max(Math.abs(x) - 4.5, 0), Math.max(Math.abs(y) - 4.5, 0)) < 3.5;
}

/** Draws the icon as premultiplied BGRA pixels, which is what Electron takes as a bitmap. */
export function drawGlyph(size: number, { ink, tile }: GlyphColors): Buffer {
  // Alone, the glyph is drawn half as large again, to fill the room that the tile would take.
  const scale = (tile ? GRID : GRID / 1.5) / size;
  const colorAt = (column: number, row: number) => {
    const x = (column - size / 2) * scale;
    const y = (row - size / 2) * scale;
    if (isInGatehouse(x, y)) return ink;
    return isInTile(x, y) ? tile : undefined;
  };

  const pixels = Buffer.alloc(size * size * 4);
  for (let index = 0; index < size * size; index++) {
    const colors = SAMPLES.map(([dx, dy]) => colorAt((index % size) + dx, Math.floor(index / size) + dy));
    const average = (channel: (color: Rgb) => number) =>
      Math.round(colors.reduce((sum, color) => sum + (color ? channel(color) : 0), 0) / SAMPLES.length);
    pixels.set(
      [average((c) => c[2]), average((c) => c[1]), average((c) => c[0]), average(() => 255)],
      index * 4,
    );
  }
  return pixels;
}
