import { expect, test } from 'vitest';
import { proxyFor } from '../../../src/cluster/connection/proxy.ts';

test.for([
  ['https://localhost', '', false],
  ['https://127.1.2.3', '', false],
  ['https://[::1]', '', false],
  ['https://192.0.2.7', '192.0.2.0/24', false],
  ['https://192.0.2.7', '192.0.2.0/30,2.7', true],
  ['https://192.0.2.7:6443', '192.0.2.7:6443', false],
  ['https://[2001:db8::1]', '2001:db8::/32', false],
  ['https://example.com', '.example.com', true],
  ['https://api.example.com', '*.EXAMPLE.com', false],
  ['https://example.com', '*', false],
])('a request to %s with NO_PROXY=%s uses the proxy: %s', ([server, NO_PROXY, expected]) => {
  expect(proxyFor(new URL(server), undefined, { HTTPS_PROXY: '127.0.0.1:3128', NO_PROXY }) !== undefined).toBe(
    expected,
  );
});
