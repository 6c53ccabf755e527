// Reads from a chat's history the replies that ended while there was no event stream to say so.

import { keepForChat } from "./chats.js";

/** @import { Memory } from "./chats.js" */
/** @import { Context } from "./v2-host.js" */

/**
 * @param {Context} ctx
 * @param {Memory} memory
 */
export function missedReplies(ctx, memory) {
  /** @type {Map<string, { prompt: string, isOpen: boolean, hasGap?: boolean }>} Each chat's latest turn. */
  const turns = new Map();

  /**
   * Storing a reply a second time changes nothing.
   * @param {string} sessionID
   */
  async function replay(sessionID) {
    const turn = turns.get(sessionID);
    const history = await ctx.session.context({ sessionID });
    const at = history.findLastIndex(({ type }) => type === "user");
    await memory.chats.inOrder(sessionID, (engine) => {
      // The engine would take them for replies of the later turn, and this one may have been private.
      if (turns.get(sessionID) !== turn || history[at]?.id !== turn?.prompt) return;
      for (const { id, type, time, content = [] } of history.slice(at)) {
        if (type !== "assistant" || !("completed" in time)) continue;
        const texts = content.filter((part) => part.type === "text");
        for (const [ordinal, { text = "" }] of texts.entries())
          engine.replyText(sessionID, id, String(ordinal), text);
        void engine.replyEnded(sessionID, id, "event.session.step.ended");
      }
    });
  }

  return {
    /** @type {(chat: string, prompt: string) => void} */
    turnBegan: (chat, prompt) => keepForChat(turns, chat, { prompt, isOpen: true }),
    /** @param {string} chat */
    turnEnded(chat) {
      const turn = turns.get(chat);
      if (turn) turn.isOpen = false;
      if (turn?.hasGap) replay(chat).catch(() => {});
    },
    resubscribed() {
      for (const [chat, turn] of turns) {
        if (!turn.isOpen) continue;
        turn.hasGap = true;
        // A chat may have been deleted meanwhile.
        replay(chat).catch(() => {});
      }
    },
  };
}
