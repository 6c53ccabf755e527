// The server entry. OpenCode 1.x calls `server`, and 2.x calls `setup`. Each loads its own adapter alone.

export default {
  id: "opencode-honcho-native",
  /** @param {import("./server/v1-host.js").Input} input */
  server: async (input) => (await import("./server/v1.js")).hooksForV1(input),
  /** @param {import("./server/v2-host.js").Context} ctx */
  setup: async (ctx) => (await import("./server/v2.js")).setUpV2(ctx),
};
