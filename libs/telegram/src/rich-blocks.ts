/** Whether `block.text` only repeats `block.blocks`, as the Bot API does for an expandable quote of one paragraph. */
export function hasRedundantText({ type, blocks }: { type?: unknown; blocks?: unknown }): boolean {
  return type === 'expandable_blockquote' && Array.isArray(blocks) && blocks.length > 0;
}
