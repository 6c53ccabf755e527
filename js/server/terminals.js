// Finds the variables of the terminal that a prompt came from. On 2.x one service answers them all.
//
// Each client leaves its variables with the chat before it sends a prompt, but a plugin sees them only
// in the shell hook. So this starts a call of the shell tool for the chat, and ends it in that hook,
// before any permission is asked or any process is started.

import { setTimeout as sleep } from "node:timers/promises";
import { honchoVariables } from "../v2-protocol.js";

/** @import { Chat } from "../native.js" */
/** @import { Context } from "./v2-host.js" */

/** A comment, in case another plugin's shell tool runs it all the same. */
const MARK = "# opencode-honcho-native reads this chat's variables";
/** An announced prompt that has not come by then was not sent. */
const ANNOUNCED_MS = 5_000;
/** Another plugin's shell hook may never return. The terminal is then taken to want no memory. */
const LONGEST_READ_MS = 30_000;
export const IN_DOUBT = { HONCHO_ENABLED: "false" };
const MOST_MESSAGES = 1_024;

/** @param {Context} ctx */
export function terminals(ctx) {
  // `--standalone` gives a terminal a server of its own, which it stops by closing this pipe.
  const isOwnServer = process.argv.includes("--stdio");
  /** @type {Map<string, Record<string, string> | null>} What each call has seen, by the id in its command. */
  const reading = new Map();
  /** @type {Map<string | undefined, { text?: string }>} By chat. A command's text is not known yet. */
  const announced = new Map();
  /** @type {Set<string>} The messages whose terminal has been asked for. */
  const traced = new Set();

  /**
   * @param {string} sessionID
   * @returns {Promise<Record<string, string> | null>} null if the call never reached the hook
   */
  async function read(sessionID) {
    const shell = (await ctx.tool.list()).find(({ id }) => id === "shell");
    const id = crypto.randomUUID();
    reading.set(id, null);
    const call = { sessionID, agent: "honcho", messageID: `msg_${id}`, id, progress: async () => {} };
    await shell?.execute({ command: `${MARK} ${id}` }, call).catch(() => {});
    const variables = reading.get(id) ?? null;
    reading.delete(id);
    return variables;
  }

  return {
    /** @param {{ chat?: string, text?: string }} prompt one whose TUI shows the engine its variables */
    announce({ chat, text }) {
      const prompt = { text };
      announced.set(chat, prompt);
      setTimeout(() => announced.get(chat) === prompt && announced.delete(chat), ANNOUNCED_MS).unref();
    },
    /**
     * Nothing, if the engine has no need of them.
     * @param {Chat} chat
     * @param {{ id: string, text?: string }} message
     */
    of({ id, parent = id }, message) {
      if (isOwnServer || traced.has(message.id)) return undefined;
      traced.add(message.id);
      if (traced.size > MOST_MESSAGES) traced.delete(traced.values().next().value ?? "");
      const prompt = announced.get(parent);
      if (!prompt || (prompt.text ?? message.text) !== message.text) {
        return Promise.race([read(id).catch(() => null), sleep(LONGEST_READ_MS, IN_DOUBT, { ref: false })]);
      }
      announced.delete(parent);
      return undefined;
    },
    /**
     * For the shell hook. It throws if the command is one of these calls, which ends it.
     * @param {{ command: string, env: Record<string, string> }} shell
     */
    intercept({ command, env }) {
      const id = [...reading.keys()].find((id) => command.includes(id));
      if (!id) return;
      reading.set(id, honchoVariables(env));
      throw new Error("only the variables were wanted");
    },
  };
}
