// Asks the engine what each model request carries. A step repeats the memory of the last, so that
// is kept here, and the engine gives only what is new.

import { keepForChat, MOST_AT_WORK } from "./chats.js";

/** @import { Chat, Injection, Step } from "../native.js" */
/** @import { Memory } from "./chats.js" */

/** @param {Memory} memory */
export function steps({ chats, use }) {
  /** @type {Map<string, Injection>} */
  const latest = new Map();
  /**
   * A chat that is held gets nothing, and what is `unread` of it is read once it is let go.
   * @param {string} id
   * @param {() => string | undefined} unread
   * @param {(chat: Chat) => Step} describe
   */
  return (id, unread, describe) =>
    use(async (engine) => {
      const chat = chats.admitted(id);
      if (!chat) return void chats.read(id, unread());
      const [step, held] = [describe(chat), latest.get(id)];
      step.unread = unread();
      step.held = held?.revision;
      const injection = await engine.step(step);
      if (held && injection.addsToHeld) {
        injection.system = held.system;
        injection.recalls = { ...held.recalls, ...injection.recalls };
      }
      if (!chat.parent) keepForChat(latest, id, injection, MOST_AT_WORK);
      return { chat, step: injection };
    });
}
