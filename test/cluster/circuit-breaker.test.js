import { expect, test } from 'vitest';
import { ApiError, RequestNotAttemptedError } from '../../src/cluster/api-error.ts';
import { CircuitBreaker } from '../../src/cluster/circuit-breaker.ts';

const inShop = { methodAndType: 'PATCH services', namespace: 'shop' };
const inBlog = { methodAndType: 'PATCH services', namespace: 'blog' };
const failure = new ApiError('the webhook is down');

test('after repeated failures, one namespace is blocked and the others lose their retries', async () => {
  const breaker = new CircuitBreaker(async () => true);
  const oneMinuteAgo = Date.now() - 60_000;
  await breaker.recordFailure(inShop, oneMinuteAgo, failure);
  expect(breaker.errorIfBlocked(inShop)).toBeUndefined();

  await breaker.recordFailure(inShop, oneMinuteAgo, failure);
  expect(breaker.errorIfBlocked(inShop)).toBeInstanceOf(RequestNotAttemptedError);
  expect([breaker.errorIfBlocked(inBlog), breaker.allowsRetries(inBlog)]).toEqual([undefined, false]);

  breaker.recordAnswer(inBlog);
  expect(breaker.allowsRetries(inBlog)).toBe(true);
});

test('every request is blocked once the server stops answering', async () => {
  const breaker = new CircuitBreaker(async () => false);
  await breaker.recordFailure(inShop, Date.now(), failure);
  expect(breaker.errorIfBlocked({ methodAndType: 'GET nodes' })).toBeInstanceOf(RequestNotAttemptedError);
});
