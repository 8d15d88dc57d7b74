import { randomBytes } from 'node:crypto';

/** The options of `createImage`. */
export interface ImageOptions {
  width?: number;
  height?: number;
  format?: 'jpeg' | 'png' | 'webp' | 'gif';
  /** 0 to 360. Different hues give different bytes. */
  hue?: number;
  /** Fills the image with incompressible random pixels, to exceed a size limit. */
  noise?: boolean;
}

/** Creates a valid image of hills under a sun. Default: a 320 × 240 JPEG. */
export async function createImage(options: ImageOptions = {}): Promise<Buffer> {
  const { width = 320, height = 240, format = 'jpeg', hue = 200, noise = false } = options;
  const { default: sharp } = await import('sharp');
  const pixels = noise ? randomBytes(width * height * 3) : drawLandscape(width, height, hue);
  return sharp(pixels, { raw: { width, height, channels: 3 } })
    .toFormat(format, noise ? { quality: 100 } : {})
    .toBuffer();
}

/** Creates bytes that the fake servers detect as MP4. Only the header is valid, so it is not playable. */
export function createVideo(size = 4096, fill = 0): Buffer {
  const bytes = Buffer.alloc(size, fill);
  bytes.write('\0\0\0\x18ftypisom\0\0\x02\0isommp41', 'latin1');
  return bytes;
}

/** Draws raw pixels instead of SVG, because a process that decodes untrusted images disables the SVG loader. */
function drawLandscape(width: number, height: number, hue: number): Buffer {
  const [sun, farHills, nearHills] = [hslToRgb(45, 1, 0.93), hslToRgb(hue, 0.35, 0.5), hslToRgb(hue, 0.42, 0.28)];
  const sunX = width * (0.25 + (hue % 180) / 360);
  const sunRadius = Math.min(width, height) / 9;
  const computeRidgeHeights = (level: number, waves: number): number[] =>
    Array.from({ length: width }, (_, x) => height * (level + 0.07 * Math.sin((x / width) * waves + hue)));
  const [far, near] = [computeRidgeHeights(0.6, 11), computeRidgeHeights(0.78, 5)];

  const pixels = Buffer.alloc(width * height * 3);
  for (let y = 0; y < height; y++) {
    const sky = hslToRgb(hue + (30 * y) / height, 0.75, 0.62 + (0.36 * y) / height);
    for (let x = 0; x < width; x++) {
      const background = (x - sunX) ** 2 + (y - height / 3) ** 2 < sunRadius ** 2 ? sun : sky;
      const ground = y > (near[x] ?? 0) ? nearHills : farHills;
      pixels.writeUIntBE(y > (far[x] ?? 0) ? ground : background, (y * width + x) * 3, 3);
    }
  }
  return pixels;
}

/** An HSL colour as 0xRRGGBB. */
function hslToRgb(hue: number, saturation: number, lightness: number): number {
  const chroma = saturation * Math.min(lightness, 1 - lightness);
  return [0, 8, 4].reduce((colour, shift) => {
    const sector = (shift + hue / 30) % 12;
    const level = lightness - chroma * Math.max(-1, Math.min(sector - 3, 9 - sector, 1));
    return colour * 256 + Math.round(level * 255);
  }, 0);
}
