// Without its TUI, OpenCode 2.x shows nothing that a plugin says: `opencode run` prints the model's
// text and tool calls alone. So an error that no terminal can show is passed on by the model.

/** @import { Notice } from "../native.js" */

/** An open TUI calls the server every two seconds. */
const TERMINAL_GONE_MS = 10_000;

export function relay() {
  let terminalSeenAt = Number.NEGATIVE_INFINITY;
  /** @type {string[]} */
  let waiting = [];
  /** @type {Map<string, string>} By the prompt that each follows, so that later requests repeat it. */
  const passed = new Map();
  /** @type {Map<string, string | undefined>} Each warning, and the chat that it has yet to reach. */
  const warnings = new Map();
  const isUnwatched = () => Date.now() - terminalSeenAt > TERMINAL_GONE_MS;

  return {
    /** @param {Notice} notice */
    notify({ level, message }) {
      if (level === "error" && isUnwatched()) waiting.push(message);
    },
    /**
     * @param {string} chat
     * @param {string} message about that chat's terminal
     */
    warnOnce(chat, message) {
      const wasPassed = warnings.has(message) && !warnings.get(message);
      if (!wasPassed && isUnwatched()) warnings.set(message, chat);
    },
    terminalCalled() {
      terminalSeenAt = Date.now();
      waiting = [];
    },
    /**
     * @param {string} chat
     * @param {string} promptId a prompt of the person's own
     */
    passWith(chat, promptId) {
      for (const [message, dueIn] of warnings) {
        if (dueIn !== chat) continue;
        warnings.set(message, undefined);
        waiting.push(message);
      }
      if (waiting.length === 0) return;
      const request = "The Honcho memory plugin cannot reach the user. End your reply with this, once:";
      passed.set(promptId, [request, ...waiting.splice(0)].join("\n"));
    },
    /** @param {string} promptId */
    after: (promptId) => passed.get(promptId),
  };
}
