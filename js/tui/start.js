// Registers the commands and keeps the footer and the sidebar current.

import { COMMANDS } from "./commands.js";
import { upgrade } from "./upgrade.js";

/** @import { Session } from "./commands.js" */
/** @import { FooterAndSidebar } from "./ui.js" */

/** A refresh reads the local store alone, where other processes leave their news. */
const REFRESH_MS = 2_000;

/** @type {FooterAndSidebar} */
const UNAVAILABLE = {
  footer: { mark: "○", text: "honcho unavailable", tone: "warning" },
  sidebar: [{ text: "Unavailable. /honcho says why.", tone: "muted" }],
};

/** @param {Session} session */
export function start(session) {
  const { ui, request } = session;
  const show = ui.slots();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  let latest = 0;
  let stopped = false;
  let greeted = false;
  let flows = 0;

  /** @param {boolean} changed whether the number of conclusions may have changed */
  async function refresh(changed) {
    const mine = ++latest;
    clearTimeout(timer);
    const seen = await request({ type: "footerAndSidebar", changed }).catch(() => undefined);
    if (mine !== latest || stopped) return;
    show(seen ?? UNAVAILABLE);
    timer = setTimeout(refresh, seen?.counting ? REFRESH_MS / 8 : REFRESH_MS, false);
    if (seen && !greeted && !flows) {
      greeted = true;
      void run("Honcho", greet);
    }
  }

  /**
   * @param {string} title
   * @param {(session: Session) => Promise<unknown>} flow
   */
  async function run(title, flow) {
    flows++;
    try {
      await flow(session);
    } catch (error) {
      const { name, message } = /** @type {Error} */ (error);
      if (name !== "AbortError")
        await ui.report({ title, sections: [{ rows: [{ text: message, tone: "error" }] }] });
    } finally {
      flows--;
    }
  }

  ui.commands(
    COMMANDS.map(({ name, title, flow }) => ({
      name,
      title,
      run: () => void run(`/${name}`, flow).then(() => refresh(true)),
    })),
  );
  const stopFollowing = ui.onChat(() => void refresh(false));

  return {
    turnEnded: () => void refresh(true),
    stop() {
      stopped = true;
      clearTimeout(timer);
      stopFollowing();
    },
  };
}

/** @param {Session} session */
async function greet(session) {
  const { warning } = await session.request({ type: "greet" });
  if (warning) session.ui.toast("warning", warning);
  await upgrade(session);
  await offerModel(session);
}

/** @param {Session} session */
async function offerModel({ ui, request }) {
  const [title, question] = ["Honcho: recall by meaning?", await request({ type: "modelOffer" })];
  const offer = { title, message: question, yes: "Download", no: "No", cautious: true };
  if (!question || !(await ui.confirm(offer))) return;
  const { level, message } = await ui.progress({ title, text: "Downloading…" }, ({ signal }) =>
    request({ type: "modelDownload" }, signal),
  );
  ui.toast(level, message);
}
