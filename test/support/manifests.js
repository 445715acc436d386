import { renderEdits } from '../../src/apply/render-edits.ts';
import { parseDocuments } from '../../src/manifests/read/documents.ts';
import { manifestsIn } from '../../src/manifests/read/manifest.ts';
import { evaluatorForRules } from '../../src/rules/evaluator.ts';
import { contentOfTarget, writeTargetsIn } from '../../src/sources/manifests/manifest-target.ts';
import { candidateOf, evaluatorOf } from './options.js';

/** The first lines of a ConfigMap manifest. */
export const HEAD = 'apiVersion: v1\nkind: ConfigMap\n';

export function parseFile(text) {
  const documents = parseDocuments(text, 'test').map((source) => ({ source, manifests: manifestsIn(source) }));
  return { path: 'test', text, documents };
}

/** Returns a function that edits a text with --overwrite. Each command is one rule, as a list or as words. */
export async function editorOf(...commands) {
  const argsOf = (command) => (typeof command === 'string' ? command.split(' ') : command);
  const evaluators = await Promise.all(
    commands.map((command) => evaluatorOf(['-f', '-', '--local', '--allow-empty', '--overwrite', ...argsOf(command)])),
  );
  const rules = evaluators.flatMap((evaluator) => evaluator.rules);
  const { evaluate } = evaluatorForRules(rules, {});
  return (text) => {
    const file = parseFile(text);
    const matches = writeTargetsIn(file, [{ nested: argsOf(commands[0]).includes('--nested') }]).flatMap((target) => {
      const content = contentOfTarget(target);
      const evaluation = evaluate({ ...candidateOf(content.object), ...content });
      return evaluation ? { target, preview: { ...evaluation, ref: {}, display: { selectedAnnotations: {} } } } : [];
    });
    const { text: edited, previews } = renderEdits(file, matches, { needsText: true, needsObjects: false });
    const refused = matches.filter((_, index) => previews[index].result === 'failed');
    return {
      text: edited,
      previews,
      failures: previews.flatMap(({ result, reason }) => (result === 'failed' ? reason : [])),
      /** Each path starts with the index of its document. */
      refusedPaths: refused.map(({ target: { document, manifest, map } }) =>
        [
          file.documents.indexOf(document),
          ...(map?.nestedPath.flat() ?? [...manifest.path, 'metadata', 'annotations']),
        ].join(),
      ),
    };
  };
}

/** The edited text, or the `Reason` of the first failure. */
export async function editText(text, ...commands) {
  const edited = (await editorOf(...commands))(text);
  return edited.failures[0] ?? edited.text;
}
