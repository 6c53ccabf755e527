// How OpenCode 2.x's TUI reaches the engine in the service. Any local client of the service can
// call this too, so no reply holds a credential.

import { RPC } from "../v2-protocol.js";

/** @import { Notice } from "../native.js" */
/** @import { Link } from "./link.js" */
/** @import { Context } from "./v2-host.js" */

const MOST_UNSEEN = 3;

/** @param {Context} ctx */
export function rpcFor(ctx) {
  /** @type {Notice[]} What was raised while no TUI listened. */
  let unseen = [];
  /** @type {Awaited<ReturnType<Context["rpc"]["register"]>> | undefined} */
  let registration;

  return {
    /** @param {Notice} notice */
    notify(notice) {
      unseen = [...unseen, notice].slice(-MOST_UNSEEN);
      // Every TUI gets the events of every directory.
      registration?.events.emit("notice", { ...notice, directory: ctx.location.directory }).catch(() => {});
    },
    /** @param {Link} memory */
    async mount(memory) {
      registration = await ctx.rpc.register(RPC, {
        request: memory.request,
        notices: async () => ({ notices: unseen.splice(0) }),
      });
    },
  };
}
