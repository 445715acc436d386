import { getFieldByPath } from '../model/object.ts';
import type { ApiClient } from './client.ts';

/** Asks who we are, as `kubectl auth whoami` does. It never fails: a server before Kubernetes 1.28 has no answer. */
export async function reviewSelf(client: ApiClient): Promise<string | undefined> {
  const review = await client
    .requestOnTheSide({
      path: ['apis', 'authentication.k8s.io', 'v1', 'selfsubjectreviews'],
      send: { method: 'POST', body: { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' } },
      isOptional: true,
    })
    .catch(() => undefined);
  const username = getFieldByPath(review, ['status', 'userInfo', 'username']);
  return typeof username === 'string' && username !== '' ? username : undefined;
}
