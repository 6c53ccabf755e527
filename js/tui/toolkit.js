// Makes the one interface that the flows use from what a host has.

import { dialogs } from "./dialogs.js";
import { elements } from "./elements.js";

/** @import { FooterAndSidebar, Host, Ui } from "./ui.js" */

/**
 * @param {Host} host
 * @returns {Ui}
 */
export function toolkit(host) {
  const { solid, select, prompt, toast, chat, newChat, commands } = host;
  const { element, text, heading, row } = elements(host);
  const oneLine = { wrapMode: "none", truncate: true };

  return {
    ...dialogs(host),
    select,
    prompt,
    toast,
    chat,
    newChat,
    commands,

    slots() {
      const [shown, setGlance] = solid.createSignal(/** @type {FooterAndSidebar | undefined} */ (undefined));
      host.footer(() =>
        element("box", { flexDirection: "row", gap: 1, flexShrink: 1, minWidth: 0 }, [
          text(() => shown()?.footer.mark ?? "", "plain", {
            fg: () => host.color(shown()?.footer.tone ?? "muted"),
            flexShrink: 0,
          }),
          text(() => shown()?.footer.text ?? "", "muted", oneLine),
        ]),
      );
      host.sidebar(() =>
        element("box", {}, [
          heading("Memory"),
          element("box", {}, () => shown()?.sidebar.map((line) => row(line, 2))),
        ]),
      );
      return (next) => JSON.stringify(next) === JSON.stringify(shown()) || setGlance(next);
    },

    onChat: (listener) =>
      solid.createRoot((dispose) => {
        solid.createRenderEffect(() => {
          chat();
          solid.untrack(listener);
        });
        return dispose;
      }),
  };
}
