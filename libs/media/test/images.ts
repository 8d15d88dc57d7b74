import { createHash } from 'node:crypto';
import sharp, { type Sharp } from 'sharp';

export const createSolidImage = (width: number, height: number): Sharp =>
  sharp({ create: { width, height, channels: 3, background: 'teal' } });

/** Creates a deterministic, incompressible image. With `frames` above 1, it is an animation. */
export function createNoiseImage(width: number, height: number, { channels = 3 as 3 | 4, frames = 1 } = {}): Sharp {
  const pixels = createHash('shake128', { outputLength: width * height * frames * channels }).digest();
  return sharp(pixels, { raw: { width, height: height * frames, channels, pageHeight: height } });
}
