// Translates OpenCode 1.x's TUI interface. The server plugin is out of reach in a Worker, so the
// TUI has an engine of its own, over the same config and store.

import { loadAddon, withoutEngine } from "../addon.js";
import { elements } from "./elements.js";
import { historyV1 } from "./history-v1.js";
import { requester } from "./request.js";
import { hostSolid } from "./solid.js";
import { start } from "./start.js";
import { toolkit } from "./toolkit.js";

/** @import { Engine } from "../native.js" */
/** @import { Host, Solid } from "./ui.js" */
/** @import { Api } from "./v1-host.js" */

const COLORS = /** @type {const} */ ({
  plain: "text",
  muted: "textMuted",
  good: "success",
  warning: "warning",
  error: "error",
  accent: "primary",
  panel: "backgroundPanel",
});

/**
 * Just after a dialog closes, the host gives the keyboard back to the chat's prompt, even if another has
 * opened. What was typed for that one would go to the model.
 */
const REFOCUS_MS = 5;

/** @param {Api} api */
export async function startV1(api) {
  const ui = toolkit(hostV1(api, await hostSolid()));
  /** @type {string | undefined} */
  let trouble;
  // The server plugin shows these notices too, but its first comes before the screen is there.
  const addon = await loadAddon(({ level, message }) => {
    if (!trouble) ui.toast(level, message);
    trouble = message;
  });
  /** @type {Engine | undefined} */
  let engine;
  const request = requester(async (envelope) => {
    const [native, { directory, worktree }] = [addon.current(), api.state.path];
    if (!native || !directory) return withoutEngine(trouble);
    const env = /** @type {Record<string, string>} */ ({ ...process.env });
    engine ??= new native.Engine({ directory, worktree, env }, ({ level, message }) =>
      ui.toast(level, message),
    );
    return engine.request(envelope);
  }, ui);

  const running = start({ ui, request, history: historyV1(api.client) });
  api.event.on("session.idle", running.turnEnded);
  api.lifecycle.onDispose(() => {
    running.stop();
    return engine?.dispose();
  });
}

/**
 * @param {Api} api
 * @param {Solid} solid
 * @returns {Host}
 */
function hostV1(api, solid) {
  const { dialog } = api.ui;
  /** @type {Host["color"]} */
  const color = (role) => api.theme.current[COLORS[role]];
  const { text, atRight } = elements({ solid, color });

  /**
   * @template T
   * @param {(finish: (result: T) => void) => unknown} render
   * @returns {Promise<T | undefined>}
   */
  async function ask(render) {
    await new Promise((resolve) => setTimeout(resolve, REFOCUS_MS));
    return new Promise((resolve) => {
      /** @param {T} result */
      function finish(result) {
        resolve(result);
        dialog.clear();
      }
      dialog.replace(
        () => render(finish),
        () => resolve(undefined),
      );
    });
  }

  /** @type {(id: string) => string} */
  function rootOf(id) {
    const parent = api.state.session.get(id)?.parentID;
    return parent ? rootOf(parent) : id;
  }

  return {
    solid,
    renderer: api.renderer,
    inset: 2,
    color,
    show: dialog.replace,
    widen: () => dialog.setSize("large"),
    clear: dialog.clear,
    toast: (variant, message) => api.ui.toast({ title: "Honcho", variant, message }),

    select: ({ title, choices, current }) =>
      ask((finish) => {
        dialog.setSize("large");
        return api.ui.DialogSelect({
          title,
          options: choices,
          current,
          onSelect: ({ value }) => finish(value),
        });
      }),

    prompt: ({ description = "", ...options }) =>
      ask((onConfirm) =>
        api.ui.DialogPrompt({ ...options, description: () => text(description, "muted"), onConfirm }),
      ),

    chat() {
      const { name, params } = api.route.current;
      return name === "session" && params ? rootOf(params.sessionID) : undefined;
    },

    async newChat() {
      const { data } = await api.client.session.create({}, { throwOnError: true });
      api.route.navigate("session", { sessionID: data.id });
    },

    commands: (commands) =>
      api.keymap.registerLayer({
        commands: commands.map(({ name, title, run }) => {
          return {
            name: name.replace(":", "."),
            slashName: name,
            title,
            run,
            category: "Honcho",
            namespace: "palette",
          };
        }),
      }),

    // Beside the model's name there is no room to spare at 80 columns, so this has the last row.
    footer: (render) => api.slots.register({ order: 200, slots: { app_bottom: () => atRight(render()) } }),
    sidebar: (render) => api.slots.register({ order: 150, slots: { sidebar_content: render } }),
  };
}
