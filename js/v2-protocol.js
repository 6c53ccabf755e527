// The names that OpenCode 2.x's server plugin and TUI plugin must agree on.

const OBJECT = { type: "object", additionalProperties: true };
const METHOD = { input: OBJECT, output: OBJECT };

export const RPC = {
  id: "honcho",
  methods: { request: METHOD, notices: METHOD },
  events: { notice: { schema: OBJECT } },
};

/**
 * @template Value
 * @param {Record<string, Value>} env
 */
export const honchoVariables = (env) =>
  Object.fromEntries(Object.entries(env).filter(([name]) => /HONCHO_/i.test(name)));

export const TURN_ENDS = ["succeeded", "failed", "interrupted"].map((end) => `session.execution.${end}`);
