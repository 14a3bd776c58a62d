import { expect, it } from 'vitest';
import { drawGlyph } from '../../../electron/app/shell/glyph.ts';

const pixel = (bitmap, x, y) => [...bitmap.subarray((y * 16 + x) * 4, (y * 16 + x + 1) * 4)];

it('draws the wall in ink and the arch in the tile colour, as BGRA', () => {
  const bitmap = drawGlyph(16, { ink: [1, 2, 3], tile: [10, 20, 30] });
  expect(pixel(bitmap, 4, 10)).toEqual([3, 2, 1, 255]);
  expect(pixel(bitmap, 8, 11)).toEqual([30, 20, 10, 255]);
  expect(pixel(bitmap, 0, 0)).toEqual([0, 0, 0, 0]);
});

it('leaves the arch of a template image transparent', () => {
  const bitmap = drawGlyph(16, { ink: [0, 0, 0] });
  expect([pixel(bitmap, 3, 10)[3], pixel(bitmap, 8, 11)[3]]).toEqual([255, 0]);
});
