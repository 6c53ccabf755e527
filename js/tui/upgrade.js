// The question for someone whose config is older than the observation modes.

import { importHistory } from "./import.js";

/** @import { Session } from "./commands.js" */

/**
 * Asks if it has not been answered yet. Dismissing it saves nothing, so it comes again.
 * @param {Session} session
 * @returns {Promise<boolean>} whether memory was switched to unified
 */
export async function askAboutUpgrade({ ui, request }) {
  if (!(await request({ type: "upgradePending" }))) return false;
  const mode = await ui.select({
    title: "Honcho: share what is known about you with your other agents?",
    choices: [
      {
        title: "Keep directional",
        description: "this agent keeps its own view of you",
        value: "directional",
      },
      { title: "Switch to unified", description: "one shared view; import fills it", value: "unified" },
    ],
  });
  if (!mode) return false;
  const { level, message } = await request({ type: "set", key: "observationMode", text: mode });
  ui.toast(level, message);
  return mode === "unified";
}

/** @param {Session} session */
export async function offerImport(
  session,
  lead = "Unified memory starts without the directional conclusions.",
) {
  /** @type {{ title: string }[]} */
  const others = await session.request({ type: "importSources" });
  const programs = new Intl.ListFormat("en").format(["OpenCode", ...others.map(({ title }) => title)]);
  const message = `${lead} Import lets Honcho learn from your earlier ${programs} chats, and shows a preview before it sends anything.`;
  if (await session.ui.confirm({ title: "Import earlier chats?", message, yes: "Preview", no: "Not now" })) {
    await importHistory(session);
  }
}

/**
 * The question, and the import that a switch calls for.
 * @param {Session} session
 */
export async function upgrade(session) {
  if (await askAboutUpgrade(session)) await offerImport(session);
}
