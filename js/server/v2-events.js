// Translates OpenCode 2.x's events into engine calls.

import { TURN_ENDS } from "../v2-protocol.js";

/** @import { Engine } from "../native.js" */
/** @import { Adapter } from "./v2.js" */
/** @import { Event } from "./v2-host.js" */

const EVENTS = [
  "session.text.ended",
  "session.step.ended",
  "session.step.failed",
  "session.compaction.ended",
  "session.deleted",
  ...TURN_ENDS,
];

/**
 * Every directory's events arrive here. The engine ignores chats that its own hooks have not seen.
 * @param {Adapter} adapter
 * @param {AbortSignal} signal
 */
export async function listen({ ctx, memory, compaction, hold }, signal) {
  try {
    for await (const event of ctx.event.subscribe({ signal, types: EVENTS })) {
      const elsewhere = event.location && event.location.directory !== ctx.location.directory;
      if (!EVENTS.includes(event.type) || elsewhere) continue;
      void hold.after(event.data.sessionID, () => memory.use((engine) => forward(engine, compaction, event)));
    }
  } catch (error) {
    if (!signal.aborted) await memory.use(() => Promise.reject(error));
  }
}

/**
 * @param {Engine} engine
 * @param {Adapter["compaction"]} compaction
 * @param {Event} event
 */
function forward(engine, compaction, { type, data }) {
  switch (type) {
    case "session.text.ended":
      return engine.replyText(data.sessionID, data.assistantMessageID, String(data.ordinal), data.text);
    case "session.step.ended":
    case "session.step.failed":
      return engine.replyEnded(data.sessionID, data.assistantMessageID, `event.${type}`);
    case "session.compaction.ended":
      return compaction.ended(data.sessionID) ? engine.compacted(data.sessionID) : undefined;
    case "session.deleted":
      return engine.chatDeleted(data.sessionID);
    default:
      return engine.turnEnded(data.sessionID, `event.${type}`);
  }
}
