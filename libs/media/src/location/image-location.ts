/** A range of an image file, and whether it is copied to the output. */
interface Section {
  bytes: Buffer;
  isKept: boolean;
}

const MAX_SECTION_COUNT = 20_000;

/** EXIF tags that can hold a location, each with its type: the GPS directory, the maker note, XMP and IPTC. */
const LOCATION_TAGS = ['88250004', '8825000d', '927c0007', '02bc0001', '02bc0007', '83bb0004', '83bb0007'].flatMap(
  (hex) => [Buffer.from(hex, 'hex'), Buffer.from(hex, 'hex').swap16()],
);
const LOCATION_TEXT = /GPS|Location|Latitude/i;

const PNG_CHUNKS = /^(?:IHDR|PLTE|IDAT|IEND|tRNS|gAMA|cHRM|sRGB|iCCP|cICP|mDCV|cLLI|sBIT|bKGD|pHYs|acTL|fcTL|fdAT)$/;
const WEBP_CHUNKS = /^(?:VP8[ LX]|ALPH|ANIM|ANMF|ICCP)$/;
const WEBP_FLAGS = { offset: 20, exif: 0x08, xmp: 0x04 };
const JPEG_MARKER = { endOfImage: 0xd9, app0: 0xe0, app1: 0xe1, app2: 0xe2, adobe: 0xee };

const isExifWithoutLocation = (exif: Buffer): boolean =>
  !LOCATION_TAGS.some((tag) => exif.includes(tag)) && !LOCATION_TEXT.test(exif.toString('latin1'));

/** Each parser ends at the image's last section, which drops a trailer such as a motion photo's video. */
const SECTION_PARSERS = new Map([
  ['jpeg', listJpegSections],
  ['png', listPngSections],
  ['webp', listWebpSections],
  ['gif', listGifSections],
]);

/**
 * Removes, without recompression, everything but the pixels, their colour profile, and EXIF that has no location.
 * Returns `bytes` if there is nothing to remove, and undefined if the file is malformed or `format` has no parser.
 */
export function removeImageLocation(bytes: Buffer, format: string): Buffer | undefined {
  let sections: Section[] | undefined;
  try {
    sections = SECTION_PARSERS.get(format)?.(bytes).take(MAX_SECTION_COUNT).toArray();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  if (!sections || sections.length === MAX_SECTION_COUNT) return undefined;
  const kept = sections.filter(({ isKept }) => isKept).map((section) => section.bytes);
  if (kept.reduce((sum, { length }) => sum + length, 0) === bytes.length) return bytes;
  const output = Buffer.concat(kept);
  if (format === 'webp') updateWebpHeader(output, kept);
  return output;
}

function* listJpegSections(bytes: Buffer): Generator<Section> {
  yield { bytes: bytes.subarray(0, 2), isKept: true };
  for (let start = 2; ;) {
    if (bytes[start] !== 0xff) throw new RangeError(`expected a JPEG marker at offset ${start}`);
    const marker = bytes.readUInt8(start + 1);
    if (marker === JPEG_MARKER.endOfImage) return yield { bytes: bytes.subarray(start, start + 2), isKept: true };
    const end = findJpegMarker(bytes, start + 2 + bytes.readUInt16BE(start + 2));
    const segment = bytes.subarray(start, end);
    yield { bytes: segment, isKept: isJpegSegmentKept(marker, segment) };
    start = end;
  }
}

/** Skips entropy-coded data, in which 0xFF precedes a zero, a restart marker or another 0xFF. */
function findJpegMarker(bytes: Buffer, start: number): number {
  for (let offset = bytes.indexOf(0xff, start); offset >= 0; offset = bytes.indexOf(0xff, offset + 1)) {
    const next = bytes.readUInt8(offset + 1);
    if (next !== 0 && next !== 0xff && (next & 0xf8) !== 0xd0) return offset;
  }
  throw new RangeError('the JPEG has no end marker');
}

function isJpegSegmentKept(marker: number, segment: Buffer): boolean {
  const identifier = segment.toString('latin1', 4, 16);
  if (marker === JPEG_MARKER.app0) return identifier.startsWith('JFIF\0');
  if (marker === JPEG_MARKER.app1) return identifier.startsWith('Exif\0') && isExifWithoutLocation(segment);
  if (marker === JPEG_MARKER.app2) return identifier === 'ICC_PROFILE\0';
  return marker < JPEG_MARKER.app0 || marker === JPEG_MARKER.adobe;
}

function* listPngSections(bytes: Buffer): Generator<Section> {
  yield { bytes: bytes.subarray(0, 8), isKept: true };
  for (let start = 8, type = ''; type !== 'IEND';) {
    const chunk = bytes.subarray(start, start + 12 + bytes.readUInt32BE(start));
    type = chunk.toString('latin1', 4, 8);
    yield { bytes: chunk, isKept: type === 'eXIf' ? isExifWithoutLocation(chunk) : PNG_CHUNKS.test(type) };
    start += chunk.length;
  }
}

function* listWebpSections(bytes: Buffer): Generator<Section> {
  yield { bytes: bytes.subarray(0, 12), isKept: true };
  for (let start = 12; start < 8 + bytes.readUInt32LE(4);) {
    const size = bytes.readUInt32LE(start + 4);
    const chunk = bytes.subarray(start, start + 8 + size + (size % 2));
    const type = chunk.toString('latin1', 0, 4);
    yield { bytes: chunk, isKept: type === 'EXIF' ? isExifWithoutLocation(chunk) : WEBP_CHUNKS.test(type) };
    start += chunk.length;
  }
}

function updateWebpHeader(output: Buffer, chunks: Buffer[]): void {
  output.writeUInt32LE(output.length - 8, 4);
  const types = chunks.map((chunk) => chunk.toString('latin1', 0, 4));
  if (types[1] !== 'VP8X') return;
  const removedFlags = WEBP_FLAGS.xmp | (types.includes('EXIF') ? 0 : WEBP_FLAGS.exif);
  output.writeUInt8(output.readUInt8(WEBP_FLAGS.offset) & ~removedFlags, WEBP_FLAGS.offset);
}

function* listGifSections(bytes: Buffer): Generator<Section> {
  const [imageIntroducer, extensionIntroducer, trailer, graphicControlLabel] = [0x2c, 0x21, 0x3b, 0xf9];
  const getPaletteLength = (flags: number): number => (flags & 0x80 ? 3 << ((flags & 7) + 1) : 0);
  let start = 13 + getPaletteLength(bytes.readUInt8(10));
  yield { bytes: bytes.subarray(0, start), isKept: true };
  while (bytes.readUInt8(start) !== trailer) {
    const isImage = bytes[start] === imageIntroducer;
    if (!isImage && bytes[start] !== extensionIntroducer) throw new RangeError(`no GIF block at offset ${start}`);
    let end = start + (isImage ? 11 + getPaletteLength(bytes.readUInt8(start + 9)) : 2);
    while (bytes.readUInt8(end) > 0) end += 1 + bytes.readUInt8(end);
    const block = bytes.subarray(start, end + 1);
    const isLoopCount = block.toString('latin1', 3, 14) === 'NETSCAPE2.0';
    yield { bytes: block, isKept: isImage || isLoopCount || block[1] === graphicControlLabel };
    start += block.length;
  }
  yield { bytes: bytes.subarray(start, start + 1), isKept: true };
}
