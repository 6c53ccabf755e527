// Keeps a chat away from the engine until it is known whether the chat is private. The host, other plugins'
// shell hooks or a locked store can make that slow. The turn then goes on without memory, and what it
// does reaches the engine later, in order.

import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 1_000;

export function consentGate() {
  /** @type {Map<string, Promise<unknown>>} */
  const held = new Map();

  return {
    /**
     * Holds a chat until `settled`, and for as long as the chat that it works for.
     * @param {string} id
     * @param {Promise<unknown> | undefined} settled never rejects
     * @param {string} [parent]
     */
    until(id, settled, parent) {
      const waits = [settled, held.get(id), parent && held.get(parent)].filter(Boolean);
      if (waits.length === 0) return;
      const all = Promise.all(waits);
      held.set(id, all);
      void all.then(() => held.get(id) === all && held.delete(id));
    },
    /** @param {string} id */
    has: (id) => held.has(id),
    /** @param {string} [id] */
    opened: (id) => id && held.get(id),
    /**
     * Runs `work` now, or else when the chat is let go, without waiting for that.
     * @param {string} id
     * @param {() => Promise<unknown>} work
     */
    after: (id, work) => (held.has(id) ? void held.get(id)?.then(work) : work()),
    /**
     * Waits a moment for the chats to be let go.
     * @param {string[]} ids
     */
    async lifted(ids = [...held.keys()]) {
      const waits = ids.flatMap((id) => held.get(id) ?? []);
      if (waits.length > 0) await Promise.race([Promise.all(waits), sleep(PATIENCE_MS, 0, { ref: false })]);
    },
  };
}
