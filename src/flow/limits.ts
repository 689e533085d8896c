/** What one run may hold. Past these, a launch is refused, or the node that went too far fails. */
export const LIMITS = {
  /** Levels of nesting, in a definition, a condition or a value. */
  nesting: 100,
  /** Characters of JSON in a definition, or in one field or variable. */
  size: 16 * 2 ** 20,
  /** Live nodes inside one another, which is what stops runaway recursion. */
  depth: 1000,
  /** Live nodes in all. */
  liveNodes: 250_000,
};
