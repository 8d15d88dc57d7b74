import type { Sharp } from 'sharp';
import type { ImageLimits } from '../types.ts';
import { loadSharp } from './decode.ts';

/** A phone's screenshot is not legible at a smaller width. */
const MIN_LEGIBLE_WIDTH = 480;
const MIN_TALL_ASPECT_RATIO = 4;
const GAP_FRACTION = 0.04;
const GAP_GRAY_LEVEL = 128;
const CHANNEL_COUNT = 3;

interface Dimensions {
  width: number;
  height: number;
}

/** Returns 1, unless the network's limit on a side would make a tall image too narrow to read. */
export function getColumnCount({ width, height }: Dimensions, { maxSide = Infinity }: ImageLimits): number {
  const scaledWidth = (width * maxSide) / height;
  if (height < MIN_TALL_ASPECT_RATIO * width || scaledWidth >= Math.min(width, MIN_LEGIBLE_WIDTH)) return 1;
  return Math.min(Math.ceil(height / maxSide), Math.round(Math.sqrt(height / width)));
}

/** Returns the unscaled dimensions of an image that is arranged in `columnCount` columns. */
export function getArrangedDimensions({ width, height }: Dimensions, columnCount: number): Dimensions {
  return { width: width * (columnCount + (columnCount - 1) * GAP_FRACTION), height: height / columnCount };
}

/** Cuts `image` into `columnCount` parts, and arranges them from left to right in an image of the given dimensions. */
export async function arrangeInColumns(
  image: Sharp,
  columnCount: number,
  { width, height }: Dimensions,
): Promise<Sharp> {
  const columnWidth = Math.max(1, Math.floor(width / getArrangedDimensions({ width: 1, height }, columnCount).width));
  const rows = await image
    .resize({ width: columnWidth, height: height * columnCount, fit: 'fill' })
    .flatten({ background: 'white' })
    .raw()
    .toBuffer();
  const pixels = Buffer.alloc(width * height * CHANNEL_COUNT, GAP_GRAY_LEVEL);
  const rowLength = columnWidth * CHANNEL_COUNT;
  for (let row = 0; row < height * columnCount; row++) {
    const left = Math.floor((Math.floor(row / height) * (width - columnWidth)) / (columnCount - 1));
    rows.copy(pixels, ((row % height) * width + left) * CHANNEL_COUNT, row * rowLength, (row + 1) * rowLength);
  }
  return (await loadSharp())(pixels, { raw: { width, height, channels: CHANNEL_COUNT } });
}
