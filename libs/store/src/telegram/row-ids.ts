/** How many messages can share a second. With a 32-bit date, a row id is then a safe integer. */
const ROW_IDS_PER_SECOND = 2 ** 21;

/** The lowest row id of the messages dated `date`. */
export const getFirstRowId = (date: number): number => date * ROW_IDS_PER_SECOND;

/** Messages of one second are ordered by message id. The upper half of the range is reserved for collisions. */
export const getPreferredRowId = (date: number, messageId: number): number =>
  getFirstRowId(date) + (Math.max(messageId, 0) % (ROW_IDS_PER_SECOND / 2));
