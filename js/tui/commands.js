// The slash commands. None takes an argument, since OpenCode 1.x would send it to the model.

import { editSettings } from "./config.js";
import { importHistory } from "./import.js";
import { browseMemory } from "./memory.js";
import { setUp } from "./setup.js";
import { logIn, logOut } from "./signin.js";
import { turn } from "./switch.js";

/** @import { History } from "./history.js" */
/** @import { Request, Ui } from "./ui.js" */
/** @typedef {{ ui: Ui, request: Request, history: History }} Session */

/** @param {Session} session */
async function showStatus({ ui, request }) {
  const waiting = { title: "Honcho status", text: "Asking Honcho…" };
  await ui.report(await ui.progress(waiting, ({ signal }) => request({ type: "status" }, signal)));
}

/** @param {Session} session */
async function showSettings({ ui, request }) {
  await ui.report(await request({ type: "settings" }));
}

/** @type {{ name: string, title: string, flow: (session: Session) => Promise<unknown> }[]} */
export const COMMANDS = [
  { name: "honcho", title: "See how memory is doing", flow: showStatus },
  { name: "honcho:setup", title: "Set up memory", flow: setUp },
  { name: "honcho:status", title: "Show memory's status", flow: showStatus },
  { name: "honcho:settings", title: "Show memory's settings and their sources", flow: showSettings },
  { name: "honcho:config", title: "Change a memory setting", flow: editSettings },
  { name: "honcho:memory", title: "Browse, add to and forget memory", flow: browseMemory },
  { name: "honcho:import", title: "Import earlier chats", flow: importHistory },
  { name: "honcho:on", title: "Turn memory on", flow: (session) => turn(session, true) },
  { name: "honcho:off", title: "Turn memory off", flow: (session) => turn(session, false) },
  { name: "honcho:login", title: "Sign in to Honcho", flow: logIn },
  { name: "honcho:logout", title: "Sign out of Honcho", flow: logOut },
];
