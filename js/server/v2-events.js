// Translates OpenCode 2.x's events into engine calls.

import { setTimeout as sleep } from "node:timers/promises";
import { TURN_ENDS } from "../v2-protocol.js";

/** @import { Engine } from "../native.js" */
/** @import { Adapter } from "./v2-turns.js" */
/** @import { Event } from "./v2-host.js" */

const EVENTS = [
  "session.text.ended",
  "session.step.ended",
  "session.step.failed",
  "session.compaction.ended",
  "session.deleted",
  "session.forked",
  "session.inbox.enqueued",
  "session.inbox.cancelled",
  "session.revert.staged",
  "session.revert.cleared",
  "session.revert.committed",
  ...TURN_ENDS,
];
/** A stream that ends is subscribed to again. */
const FIRST_RETRY_MS = 50;
const LONGEST_RETRY_MS = 10_000;

/**
 * Every directory's events arrive here. The engine ignores chats that its own hooks have not seen.
 * @param {Adapter} adapter
 * @param {AbortSignal} signal
 */
export async function listen(adapter, signal) {
  const { ctx, memory, missed } = adapter;
  for (let wait = FIRST_RETRY_MS; !signal.aborted; wait = Math.min(wait * 2, LONGEST_RETRY_MS)) {
    try {
      for await (const event of ctx.event.subscribe({ signal, types: EVENTS })) {
        wait = FIRST_RETRY_MS;
        const elsewhere = event.location && event.location.directory !== ctx.location.directory;
        if (!EVENTS.includes(event.type) || elsewhere) continue;
        void memory.chats.inOrder(event.data.sessionID, (engine) => forward(engine, adapter, event));
        if (TURN_ENDS.includes(event.type)) missed.turnEnded(event.data.sessionID);
      }
    } catch (error) {
      if (!signal.aborted) await memory.use(() => Promise.reject(error));
    }
    await sleep(wait, 0, { signal, ref: false }).catch(() => {});
    // By then the loop has subscribed again.
    if (!signal.aborted) setImmediate(missed.resubscribed);
  }
}

/**
 * @param {Engine} engine
 * @param {Adapter} adapter
 * @param {Event} event
 */
function forward(engine, { compaction, originsOf, requests }, { type, data }) {
  switch (type) {
    case "session.text.ended":
      return engine.replyText(data.sessionID, data.assistantMessageID, String(data.ordinal), data.text);
    case "session.step.ended":
    case "session.step.failed":
      requests.reportCuts(engine, data.sessionID);
      return engine.replyEnded(data.sessionID, data.assistantMessageID, `event.${type}`);
    case "session.compaction.ended":
      return compaction.ended(data.sessionID) ? engine.compacted(data.sessionID) : undefined;
    case "session.deleted":
      return engine.chatDeleted(data.sessionID);
    case "session.forked":
      return originsOf(data.parentID).then((origins) => engine.forked(data.sessionID, origins));
    case "session.inbox.enqueued":
      if (data.item.type !== "synthetic") return undefined;
      return engine.hostSaid(data.sessionID, data.inboxID, data.item.payload.text);
    case "session.inbox.cancelled":
      return engine.messageRemoved(data.sessionID, data.inboxID);
    case "session.revert.staged":
      return engine.undone(data.sessionID, data.revert.messageID);
    case "session.revert.cleared":
      return engine.undone(data.sessionID, null);
    case "session.revert.committed":
      return engine.messageRemoved(data.sessionID, data.to, true);
    default:
      return engine.turnEnded(data.sessionID, `event.${type}`);
  }
}
