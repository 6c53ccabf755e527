// Turns a way of reaching the engine into the `request` that the flows call.

import { randomUUID } from "node:crypto";

/** @import { Reply } from "../addon.js" */
/** @import { Request, Ui } from "./ui.js" */

/**
 * @param {(envelope: object) => Promise<Reply>} send
 * @param {Pick<Ui, "chat">} ui
 * @returns {Request}
 */
export function requester(send, ui) {
  return async (body, signal) => {
    signal?.throwIfAborted();
    const id = signal && randomUUID();
    const cancel = () => void send({ type: "cancel", target: id }).catch(() => {});
    signal?.addEventListener("abort", cancel);
    try {
      // A field that is `undefined` is not JSON.
      const reply = await send(JSON.parse(JSON.stringify({ id, chat: ui.chat(), ...body })));
      // What was done before the cancel arrived is reported as done.
      if ("ok" in reply) return reply.ok;
      signal?.throwIfAborted();
      throw new Error(reply.error);
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
  };
}
