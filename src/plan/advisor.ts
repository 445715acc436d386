import type { ParsedFile } from '../manifests/read/reader.ts';
import type { Evaluation } from '../model/decision.ts';
import type { Diagnostic } from '../model/diagnostics/diagnostic.ts';
import type { ObjectResult } from '../model/object-result.ts';
import type { Candidate } from '../rules/evaluator.ts';

/** Looks for one kind of problem while a plan is made, and warns of it before anything is written. */
export interface Advisor<WriteTarget = unknown> {
  /**
   * Is called for every file that the search reads, before the file's objects. The file may have no object, and it has
   * no documents if it is not YAML or JSON. To save memory, keep only what is needed from it.
   */
  visitFile?: (file: ParsedFile) => void | Promise<void>;
  /** Is called for every object that the search finds. `evaluation` is absent if no rule selects the object. */
  checkObject?: (
    candidate: Candidate & { writeTarget: WriteTarget },
    evaluation: Evaluation | undefined,
  ) => Diagnostic[] | undefined;
  /** Is called once, after the search, with all the matches. */
  checkPlan?: (matches: ObjectResult[]) => Diagnostic[] | Promise<Diagnostic[]>;
}
