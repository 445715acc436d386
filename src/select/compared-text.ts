import { placeholderForMap } from '../model/annotation-maps/placeholder.ts';
import { readMember } from '../model/json-member.ts';
import type { MemberPath } from '../model/member-path.ts';
import type { KubeObject } from '../model/object.ts';
import { holdsSecretData } from '../model/secrets.ts';

/** For a value whose object is unknown. If the value is a copy of an object, it is shown only if its kind is known and is not Secret. */
const UNKNOWN_OWNER = placeholderForMap({}, undefined);

/**
 * The text that a condition compares: an annotation's value, or a member of it. A copy of a Secret has no members, so
 * that a series of conditions cannot reveal its data.
 */
export function textToCompare(
  { key, member }: { key: string; member?: MemberPath },
  value: string | null,
  owner: KubeObject = UNKNOWN_OWNER,
): string | null {
  if (!member || value === null) return value;
  return holdsSecretData(owner, key, value) ? null : readMember(value, member);
}
