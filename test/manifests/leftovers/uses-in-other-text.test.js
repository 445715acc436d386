import { expect, test } from 'vitest';
import { KeyFinder } from '../../../src/manifests/leftovers/mentions.ts';
import { usesInOtherText } from '../../../src/manifests/leftovers/uses-in-other-text.ts';

const usesOf = (key, text) => usesInOtherText(text, new KeyFinder([key]).mentionsIn(text));

test.for([
  ['owner', 'metadata {\n  annotations = {\n    tier  = "a"\n\n# a comment\n    owner = "a"\n  }\n}'],
  ['owner', 'annotations = {\r\n\t"owner" = "a"\r\n}'],
  ['owner', 'annotations = { tier = "a", owner = var.team }'],
  ['owner', 'service_annotations = merge(\n  local.common,\n  {\n    owner = "a"\n  },\n)'],
  ['owner', 'annotations = merge(local.common, {\n  owner = "a"\n})'],
  ['owner', "metadata+: {\n  annotations+:: {\n    owner: 'a',\n  },\n}"],
  ['owner', "deployment.metadata.withAnnotationsMixin({ owner: 'a' })"],
  ['owner', 'metadata: annotations: owner: "a"'],
  ['owner', 'Annotations: map[string]string{\n\t"owner": "a",\n}'],
  ['owner', 'team := pod.Annotations["owner"]'],
  ['owner', "team = pod.metadata.annotations.get('owner')"],
  ['owner', "kubectl get svc -o jsonpath='{.metadata.annotations.owner}'"],
  ['owner', 'kubectl annotate svc web \\\n  owner=a'],
  ['owner', 'kubectl annotate svc web owner-'],
  ['owner', 'cat <<END\nmetadata:\n  annotations:\n    owner: a\nEND'],
  ['old.io/x', 'kubectl annotate svc web old.io/x-'],
  ['old.io/x', '# About **old.io/x**'],
  ['old.io/x', 'labels = {}\nconst key = "old.io/x"'],
  ['old.io/*', 'name = "service.annotations.old\\\\.io/x"'],
])('%s is an annotation in %j', ([key, text]) => {
  expect(usesOf(key, text)).toHaveLength(1);
});

test.for([
  ['owner', 'The owner sets the annotations. Ask the owner: they know.\nowner = "a"'],
  ['owner', 'annotations = { a = "b" }\ntags = {\n  owner = "a"\n}'],
  ['owner', 'x = { annotations = { a = "b" }, owner = "a" }'],
  ['owner', 'annotations = {\n  team = var.owner\n  role = "owner"\n  note = "the owner: a"\n}'],
  ['owner', 'Change the annotations, owner and labels.'],
  ['summary', "{\n  alert: 'Down',\n  labels: {\n    a: 'b',\n  },\n  annotations: {\n    summary: 'a',\n  },\n}"],
  ['old.io/x', 'labels = {\n  "old.io/x" = "a"\n}\nnode_selector = { "old.io/x" = "a" }'],
  ['old.io/x', 'old.io/x-y very.old.io/x'],
  ['old.io/*', 'api_version = "old.io/v1" # https://old.io/docs'],
])('%s is not an annotation in %j', ([key, text]) => {
  expect(usesOf(key, text)).toEqual([]);
});

test.for([
  ['"old.io/x" = "a" # why', 'a'],
  ["'old.io/x': 'a',", 'a'],
  ['kubectl annotate svc web old.io/x=a', 'a'],
  ['  old.io/x: a', 'a'],
  ['"old.io/x" = var.a', undefined],
  [`"old.io/x" = "\${var.a}"`, undefined],
  ["'old.io/x': 'a' + b,", undefined],
  ['kubectl annotate svc web old.io/x="$A"', undefined],
])('the value in %j is %s', ([text, value]) => {
  expect(usesOf('old.io/x', text).map(({ values }) => values[0])).toEqual([value]);
});
