// Translates OpenCode 2.x's TUI interface. The engine lives in the background service, which has its
// own environment, so every request goes there.

import { honchoVariables, RPC, TURN_ENDS } from "../v2-protocol.js";
import { elements } from "./elements.js";
import { historyV2 } from "./history-v2.js";
import { requester } from "./request.js";
import { hostSolid } from "./solid.js";
import { start } from "./start.js";
import { toolkit } from "./toolkit.js";

/** @import { Reply } from "../addon.js" */
/** @import { Host, Solid, Ui } from "./ui.js" */
/** @import { Context, Rpc, Send } from "./v2-host.js" */

/**
 * @param {Context} ctx
 * @returns {Promise<() => void>} the cleanup
 */
export async function startV2(ctx) {
  const rpc = ctx.client.rpc(RPC);
  // Without a location, a call would start the plugin in the service's own directory.
  const here = () => ({ location: ctx.location ?? ctx.data.location.default() });
  const terminal = honchoVariables(process.env);
  /** @param {object} envelope */
  const send = (envelope) =>
    rpc.request({ ...envelope, terminal }, here()).catch((error) => {
      return { error: `OpenCode's service did not answer for memory (${error.message}). Restart OpenCode.` };
    });
  const stops = announcePrompts(ctx, send, "HONCHO_ENABLED" in terminal);

  const ui = toolkit(hostV2(ctx, await hostSolid(), here));
  const running = start({ ui, request: requester(send, ui), history: historyV2(() => ctx.client) });
  stops.push(
    running.stop,
    relayNotices(rpc, here, ui),
    ...TURN_ENDS.map((type) => ctx.data.on(type, running.turnEnded)),
  );
  return () => {
    for (const stop of stops) stop();
  };
}

/**
 * The service knows only which terminal opened a chat last, and the host has no hook before a prompt
 * is sent. So each is announced from here, with the variables of the terminal that sends it.
 * @param {Context} ctx
 * @param {(envelope: object) => Promise<Reply>} send
 * @param {boolean} mayBeOff whether a prompt must stay here until the engine has been told
 * @returns {(() => void)[]} what undoes it
 */
function announcePrompts(ctx, send, mayBeOff) {
  /**
   * @template {string} Name
   * @param {Record<Name, Send>} owner
   * @param {Name} name
   */
  function wrap(owner, name) {
    const original = owner[name];
    /** @type {Send} */
    const announcing = async (input, ...rest) => {
      const chat = ctx.data.session.root(input.sessionID);
      const told = send({ type: "beforePrompt", chat, text: name === "prompt" ? input.text : undefined });
      // The composer shows a prompt at once, and sends it only after a request of its own.
      if (name === "prompt" && !mayBeOff) return original.call(owner, input, ...rest);
      const reply = await told;
      if (mayBeOff && "error" in reply && !reply.missing)
        throw new Error(`Memory could not be turned off. ${reply.error}`);
      return original.call(owner, input, ...rest);
    };
    // Neither function is documented. Without them, the service goes by the chat's variables.
    if (typeof original === "function") Reflect.set(owner, name, announcing);
    return () => void Reflect.set(owner, name, original);
  }
  return [wrap(ctx.data.session, "prompt"), wrap(ctx.client.session, "command")];
}

/**
 * @param {Rpc} rpc
 * @param {() => { location: { directory: string } }} here
 * @param {Ui} ui
 * @returns {() => void} what stops it
 */
function relayNotices(rpc, here, ui) {
  let shown = "";
  /** Also marks them as seen, so that the next terminal to open here is not told again. */
  const unseen = () => rpc.notices({}, here()).catch(() => ({ notices: [] }));
  const stop = rpc.events.on("notice", ({ data }) => {
    if (data.directory !== here().location.directory) return;
    shown = data.message;
    ui.toast(data.level, data.message);
    void unseen();
  });
  void unseen().then(({ notices }) => {
    const missed = notices.filter(({ message }) => message !== shown);
    // A second toast would replace the first.
    if (missed[0])
      ui.toast((missed.at(-1) ?? missed[0]).level, missed.map(({ message }) => message).join("\n\n"));
  });
  return stop;
}

/**
 * @param {Context} ctx
 * @param {Solid} solid
 * @param {() => { location: { directory: string } }} here
 * @returns {Host}
 */
function hostV2(ctx, solid, here) {
  const { dialog, router } = ctx.ui;
  const widen = () => dialog.set({ size: "large" });

  /** @type {Host["color"]} */
  function color(role) {
    const { text } = ctx.theme;
    if (role === "panel") return ctx.theme.surface("dialog").background.base;
    if (role === "plain") return text.base;
    if (role === "muted") return text.muted;
    return text.feedback[role === "good" ? "success" : role === "accent" ? "info" : role].base;
  }

  return {
    solid,
    renderer: ctx.renderer,
    inset: 3,
    show: dialog.show,
    widen,
    color,
    clear: dialog.clear,
    toast: (variant, message) => ctx.ui.toast.show({ title: "Honcho", variant, message }),

    select({ title, choices, current }) {
      const chosen = dialog.select({ title, options: choices, current });
      widen();
      return chosen;
    },

    prompt: dialog.prompt,

    chat() {
      const { type, sessionID } = router.current();
      return type === "session" ? ctx.data.session.root(sessionID) : undefined;
    },

    async newChat() {
      const { id } = await ctx.client.session.create({ location: { directory: here().location.directory } });
      router.navigate({ type: "session", sessionID: id });
    },

    commands: (commands) =>
      ctx.keymap.layer(() => ({
        mode: "global",
        commands: commands.map(({ name, title, run }) => {
          return { id: name.replace(":", "."), slash: { name }, title, run, group: "Honcho", palette: true };
        }),
      })),

    // At 80 columns the prompt's own footer has no room to spare, so in a chat this has a row above it.
    footer(render) {
      const { atRight } = elements({ solid, color });
      ctx.ui.slot({ append: "home.footer.status", render });
      ctx.ui.slot({ append: "session.composer.top", render: () => atRight(render()) });
    },

    sidebar: (render) => ctx.ui.slot({ append: "sidebar.content", render }),
  };
}
