import { type FileContent, getContentSize, pickContent } from '@tgmirror/base';
import { computeOnce, type FitOptions } from '../conversion-cache.ts';
import { detectVideoType, removeVideoLocation } from '../location/video-location.ts';
import type { FitResult, VideoLimits } from '../types.ts';
import { type ConversionFailure, type ConversionResult, convertVideo } from './convert-video.ts';
import { areStreamsAccepted, findDurationViolation, findVideoLimitViolation } from './limits.ts';
import { type ProbeResult, probeVideo } from './probe.ts';

const FAILURE_REASONS: Record<ConversionFailure, string> = {
  missing: 'install ffmpeg to convert it',
  'timed-out': 'converting it took too long',
  failed: 'it cannot be converted, because it is damaged, in an unknown format, or larger than 4096 × 4096 pixels',
  'too-large': "it is too long to compress to this network's size limit",
};

/**
 * Converts a video that the network would reject, and otherwise only removes its location. If a conversion is not
 * possible, a file of an accepted size and type is still sent, because networks accept more than they document.
 */
export async function fitVideo(content: FileContent, limits: VideoLimits, options: FitOptions): Promise<FitResult> {
  const { file, temporaryFiles } = options;
  const [mimeType, probe] = await Promise.all([detectVideoType(content), probeOnce(content, options)]);
  const video = probe.kind === 'probed' ? probe.video : undefined;
  const durationSeconds = video?.durationSeconds ?? file?.durationSeconds;
  const durationViolation = findDurationViolation({ durationSeconds }, limits);
  if (durationViolation) return { kind: 'unusable', reason: durationViolation };

  const violation = findVideoLimitViolation({ size: getContentSize(content), mimeType }, limits);
  const fitUnconverted = async (): Promise<FitResult | undefined> => {
    const cleaned = mimeType && !violation && (await removeVideoLocation(content, mimeType, temporaryFiles));
    if (!cleaned) return undefined;
    const { width, height } = video ?? file ?? {};
    return { kind: 'fitted', file: { kind: 'video', ...pickContent(cleaned), mimeType, width, height } };
  };
  const isAccepted = !video || areStreamsAccepted(video, limits);
  const unconverted = isAccepted && (await fitUnconverted());
  if (unconverted) return unconverted;

  const conversion = await convertOnce(content, probe, limits, options);
  if (conversion.kind === 'converted') return { kind: 'fitted', file: conversion.file };
  const reason = `${violation ?? 'the video is not a valid MP4, MOV or WebM file'}; ${FAILURE_REASONS[conversion.kind]}`;
  return (!isAccepted && (await fitUnconverted())) || { kind: 'unusable', reason };
}

/** Returns the animated GIF `content` as a looping video, or undefined if it cannot be converted. */
export async function convertGifToVideo(
  content: FileContent,
  limits: VideoLimits,
  options: FitOptions,
): Promise<FitResult | undefined> {
  const probe = await probeOnce(content, options);
  if (probe.kind === 'probed' && findDurationViolation(probe.video, limits)) return undefined;
  const conversion = await convertOnce(content, probe, limits, options);
  return conversion.kind === 'converted' ? { kind: 'fitted', file: { ...conversion.file, animated: true } } : undefined;
}

function probeOnce(content: FileContent, options: FitOptions): Promise<ProbeResult> {
  return computeOnce('probe', options, async ({ signal }) => {
    await using inputFiles = options.temporaryFiles.createSibling();
    return await probeVideo((await inputFiles.toDiskFile(content)).path, signal);
  });
}

async function convertOnce(
  content: FileContent,
  probe: ProbeResult,
  limits: VideoLimits,
  options: FitOptions,
): Promise<ConversionResult> {
  if (probe.kind !== 'probed') return probe;
  if (!limits.mimeTypes.includes('video/mp4')) return { kind: 'failed' };
  return computeOnce(limits, options, async (temporaryFiles) =>
    convertVideo(await temporaryFiles.toDiskFile(content), probe.video, limits, temporaryFiles),
  );
}
