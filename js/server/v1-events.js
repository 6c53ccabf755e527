// Translates OpenCode 1.x's events into engine calls.

import { keepForChat } from "./chats.js";
import { FORK_TITLE } from "./v1-chats.js";

/** @import { Adapter } from "./v1-turns.js" */
/** @import { Event, Info, Session } from "./v1-host.js" */

/**
 * @param {Adapter} adapter
 * @returns {(input: { event: Event }) => Promise<unknown> | undefined}
 */
export function eventHook({ memory, agents, originsOf }) {
  const { inOrder } = memory.chats;
  /** @type {Map<string, string>} The chat of each assistant message being written; part events name no role. */
  const replying = new Map();
  /** @type {Map<string, Session>} Those whose first copied message is still to come. */
  const forks = new Map();
  /** @type {Map<string, string | null>} The first undone message of each chat. */
  const undone = new Map();

  /** @param {Info} info */
  function messageUpdated({ id, sessionID, role, summary, time }) {
    const fork = forks.get(sessionID);
    if (fork) {
      forks.delete(sessionID);
      const opening = time.created < fork.time.created ? time.created : undefined;
      void memory.use(async (engine) => engine.forked(sessionID, await originsOf(fork, opening)));
    }
    if (role !== "assistant" || summary === true) return;
    if (!time.completed) return void replying.set(id, sessionID);
    if (!replying.delete(id)) return;
    return inOrder(sessionID, (engine) => engine.replyEnded(sessionID, id, "event.message.updated"));
  }

  /** @param {Session} session */
  function sessionUpdated(session) {
    agents.noteRules(session);
    const from = session.revert?.messageID ?? null;
    // A chat that is new here may have been undone before a restart.
    if (undone.get(session.id) === from) return;
    keepForChat(undone, session.id, from);
    return inOrder(session.id, (engine) => engine.undone(session.id, from));
  }

  return ({ event: { type, properties } }) => {
    const { sessionID, messageID, info, part } = properties;
    switch (type) {
      case "message.updated":
        return messageUpdated(info);
      case "message.part.updated":
        if (part.type !== "text" || !part.time?.end || !replying.has(part.messageID)) return;
        if (part.synthetic || part.ignored) return;
        return inOrder(part.sessionID, (engine) =>
          engine.replyText(part.sessionID, part.messageID, part.id, part.text ?? ""),
        );
      case "message.removed":
        return inOrder(sessionID, (engine) => engine.messageRemoved(sessionID, messageID));
      case "session.created":
        keepForChat(undone, info.id, null);
        return void (FORK_TITLE.test(info.title) && keepForChat(forks, info.id, info));
      case "session.updated":
        return sessionUpdated(info);
      case "session.idle":
        return inOrder(sessionID, (engine) => engine.turnEnded(sessionID, "event.session.idle"));
      case "session.compacted":
        return inOrder(sessionID, (engine) => engine.compacted(sessionID));
      case "session.deleted":
        for (const [id, chat] of replying) if (chat === info.id) replying.delete(id);
        return inOrder(info.id, (engine) => engine.chatDeleted(info.id));
      default:
        return;
    }
  };
}
