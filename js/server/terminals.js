// Finds the variables of the terminal that a prompt came from. On 2.x one service answers them all.
//
// Each client leaves its variables with the chat before it sends a prompt, but a plugin sees them only
// in the shell hook. So this starts a call of the shell tool for the chat, and ends it in that hook,
// before any permission is asked or any process is started.

import { randomUUID } from "node:crypto";
import { honchoVariables } from "../v2-protocol.js";

/** @import { Chat } from "../native.js" */
/** @import { Context } from "./v2-host.js" */

/** A comment, in case another plugin's shell tool runs it all the same. */
const MARK = "# opencode-honcho-native reads this chat's variables";

/** @param {Context} ctx */
export function terminals(ctx) {
  // `--standalone` gives a terminal a server of its own, which it stops by closing this pipe.
  const isOwnServer = process.argv.includes("--stdio");
  /** @type {Map<string, (variables: Record<string, string>) => void>} By the id in each one's command. */
  const reading = new Map();
  /** @type {{ chat?: string, text?: string } | undefined} */
  let announced;

  /**
   * @param {string} sessionID
   * @returns {Promise<Record<string, string> | null>} null if the call never reached the hook
   */
  async function read(sessionID) {
    const shell = (await ctx.tool.list()).find(({ id }) => id === "shell");
    const id = randomUUID();
    /** @type {Record<string, string> | null} */
    let variables = null;
    reading.set(id, (seen) => {
      variables = seen;
    });
    const call = { sessionID, agent: "honcho", messageID: `msg_${id}`, id, progress: async () => {} };
    await shell?.execute({ command: `${MARK} ${id}` }, call).catch(() => {});
    reading.delete(id);
    return variables;
  }

  return {
    /** @param {{ chat?: string, text?: string }} prompt one whose TUI has shown the engine its variables */
    announce(prompt) {
      announced = prompt;
    },
    /**
     * Nothing, if the engine has no need of them.
     * @param {Chat} chat
     * @param {string} text
     */
    of({ id, parent = id }, text) {
      const isAnnounced = announced?.chat === parent && announced.text === text;
      if (isAnnounced) announced = undefined;
      return isAnnounced || isOwnServer ? undefined : read(id).catch(() => null);
    },
    /**
     * For the shell hook. It throws if the command is one of these calls, which ends it.
     * @param {{ command: string, env: Record<string, string> }} shell
     */
    intercept({ command, env }) {
      for (const [id, found] of reading) {
        if (!command.includes(id)) continue;
        found(honchoVariables(env));
        throw new Error("only the variables were wanted");
      }
    },
  };
}
