import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const ROOT = new URL('../../../../', import.meta.url);

test('a Node version below engines.node is rejected, and the error names the required version', () => {
  const { engines } = JSON.parse(readFileSync(new URL('package.json', ROOT), 'utf8'));
  const minMajorVersion = Number(engines.node.replace('>=', ''));
  const fakeVersionModule = `data:text/javascript,Object.defineProperty(process.versions,'node',{value:'${minMajorVersion - 1}.9.0'})`;
  const bin = fileURLToPath(new URL('bin/tgmirror.js', ROOT));
  const { status, stderr } = spawnSync(process.execPath, ['--import', fakeVersionModule, bin, '--version'], {
    encoding: 'utf8',
  });
  expect(status).toBe(1);
  expect(stderr).toContain(`Node ${minMajorVersion}`);
});
