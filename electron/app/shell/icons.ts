import { type NativeImage, nativeImage } from 'electron';
import { drawGlyph, type GlyphColors } from './glyph.ts';

const RESTING: GlyphColors = { ink: [255, 255, 255], tile: [71, 85, 105] };
const WAITING: GlyphColors = { ink: [28, 25, 23], tile: [251, 191, 36] };
const TEMPLATE: GlyphColors = { ink: [0, 0, 0] };

export function appIcon(): NativeImage {
  return makeImage(64, 1, RESTING);
}

export function trayIcon(isWaiting: boolean): NativeImage {
  if (process.platform !== 'darwin') return makeImage(32, 1, isWaiting ? WAITING : RESTING);
  // macOS tints a template image to suit the menu bar, and shows the count beside it.
  const image = makeImage(32, 2, TEMPLATE);
  image.setTemplateImage(true);
  return image;
}

function makeImage(size: number, scaleFactor: number, colors: GlyphColors): NativeImage {
  return nativeImage.createFromBitmap(drawGlyph(size, colors), { width: size, height: size, scaleFactor });
}
