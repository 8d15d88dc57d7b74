import type { OperationResult } from '@tgmirror/operations';
import type { VNode } from 'preact';
import { Banner } from '../ui/banner.tsx';
import { Message } from '../ui/text.tsx';

export function ReadOnlyNotice({ file }: { file: OperationResult<'routes.list'> | undefined }): VNode | null {
  if (!file || file.writable) return null;
  return (
    <Banner title="The configuration file is read-only">
      Changes cannot be saved here. <Message text={file.read_only_reason ?? ''} />
    </Banner>
  );
}
