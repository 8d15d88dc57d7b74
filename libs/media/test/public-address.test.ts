import { expect, it } from 'vitest';
import { isPublicAddress } from '../src/index.ts';

it.each(['93.184.216.34', '2606:2800:220:1::1', '::ffff:93.184.216.34'])('%s is public', (address) => {
  expect(isPublicAddress(address)).toBe(true);
});

it.each([
  ...['0.0.0.0', '127.0.0.1', '10.1.2.3', '172.16.0.1', '192.168.1.1', '169.254.1.1', '100.64.0.1', '198.18.0.1'],
  ...['224.0.0.1', '240.0.0.1', '255.255.255.255', '::', '::1', 'fe80::1', 'fd00::1', 'fec0::1', 'ff02::1'],
  ...['::ffff:10.1.2.3', '::a01:203', '64:ff9b::a01:203', '2002:a01:203::', '2001:db8::1', 'example.com', ''],
])('%j is not public', (address) => {
  expect(isPublicAddress(address)).toBe(false);
});
