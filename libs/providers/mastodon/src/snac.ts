import { hash } from 'node:crypto';

/** A snac status id is its file's ten-digit modification time, which snac ignores, and the MD5 of its URL. */
const STATUS_ID = /^\d{10}([\da-f]{32})$/;

export const SNAC_POST_PATH = /\/p\/\d+\.\d+\/?$/;

/** The body of snac's own 404 response, which is HTML. */
export const SNAC_NOT_FOUND = /^<h1>404 Not Found \(snac\//;

export const computeSnacStatusId = (url: string): string => '0'.repeat(10) + hash('md5', url);

/** The part of a status id that an edit does not change: the whole id, except on snac. */
export const getStableId = (id: string | null | undefined): string | undefined => id?.replace(STATUS_ID, '$1');
