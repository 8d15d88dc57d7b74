/** The properties of an MP4 or MOV file that the networks validate. */
export interface VideoStream {
  /** The sample entry's type, such as `avc1` or `hvc1`. */
  codec: string;
  /** H.264's `profile_idc`. A value above 100 allows more than 8-bit 4:2:0. */
  h264Profile: number | undefined;
  width: number;
  height: number;
  hasSquarePixels: boolean;
  durationSeconds: number;
  frameRate: number;
  audioCodec: string | undefined;
}

const VISUAL_SAMPLE_ENTRY_BYTES = 78;

/** Returns undefined if `bytes` has no video track in a `moov` box, like the result of `createVideo`. */
export function readVideoStream(bytes: Buffer): VideoStream | undefined {
  const tracks = findPayloads(bytes, 'moov', 'trak', 'mdia');
  const findTrack = (handler: string): Buffer | undefined =>
    tracks.find((track) => findPayloads(track, 'hdlr')[0]?.toString('latin1', 8, 12) === handler);
  const findTable = (track: Buffer | undefined, type: string): Buffer | undefined =>
    track && findPayloads(track, 'minf', 'stbl', type)[0];
  const track = findTrack('vide');
  const [header] = track ? findPayloads(track, 'mdhd') : [];
  const [descriptions, sizes] = [findTable(track, 'stsd'), findTable(track, 'stsz')];
  if (!header || !descriptions || !sizes) return undefined;

  const entry = descriptions.subarray(16);
  const extensions = entry.subarray(VISUAL_SAMPLE_ENTRY_BYTES);
  const [pixelAspect] = findPayloads(extensions, 'pasp');
  const durationSeconds =
    header[0] === 1
      ? Number(header.readBigUInt64BE(24)) / header.readUInt32BE(20)
      : header.readUInt32BE(16) / header.readUInt32BE(12);
  return {
    codec: descriptions.toString('latin1', 12, 16),
    h264Profile: findPayloads(extensions, 'avcC')[0]?.[1],
    width: entry.readUInt16BE(24),
    height: entry.readUInt16BE(26),
    hasSquarePixels: pixelAspect?.readUInt32BE(0) === pixelAspect?.readUInt32BE(4),
    // A fragmented file's `moov` has no samples, so both are NaN and pass every comparison.
    durationSeconds: durationSeconds || Number.NaN,
    frameRate: sizes.readUInt32BE(8) / durationSeconds,
    audioCodec: findTable(findTrack('soun'), 'stsd')?.toString('latin1', 12, 16),
  };
}

function findPayloads(bytes: Buffer, type: string, ...childTypes: string[]): Buffer[] {
  const payloads: Buffer[] = [];
  for (let start = 0; start + 8 <= bytes.length;) {
    const size = bytes.readUInt32BE(start);
    if (size < 8) break;
    if (bytes.toString('latin1', start + 4, start + 8) === type) payloads.push(bytes.subarray(start + 8, start + size));
    start += size;
  }
  const [childType, ...remainingTypes] = childTypes;
  return childType ? payloads.flatMap((payload) => findPayloads(payload, childType, ...remainingTypes)) : payloads;
}
