// /honcho:on and /honcho:off

/** @import { Session } from "./commands.js" */

/**
 * @param {Session} session
 * @param {boolean} on
 */
export async function turn({ ui, request }, on) {
  const chat = ui.chat()
    ? [{ title: "In this chat", description: on ? undefined : "make it private", value: "chat" }]
    : on
      ? []
      : [{ title: "In a new chat", description: "start a private one", value: "chat" }];
  const reach = await ui.select({
    title: `Turn memory ${on ? "on" : "off"}`,
    choices: [
      ...chat,
      { title: "In this project", description: "with its subfolders and worktrees", value: "project" },
      { title: "Everywhere", value: "everywhere" },
    ],
  });
  if (!reach) return;
  if (reach === "chat" && !ui.chat()) await ui.newChat();
  const { level, message } = await request({ type: "switch", on, reach });
  ui.toast(level, message);
}
