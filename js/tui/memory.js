// /honcho:memory

/** @import { Session } from "./commands.js" */

/** @param {Session} session */
export async function browseMemory(session) {
  const { ui, request } = session;
  const given = async () => void (await ui.report(await request({ type: "given" })));
  const choices = [
    ...(ui.chat() ? [{ title: "What this chat was given", description: "turn by turn", value: given }] : []),
    {
      title: "Browse conclusions",
      description: "pick one to read or forget",
      value: () => list(session, ""),
    },
    { title: "Find conclusions", description: "by meaning or by word", value: () => search(session) },
    { title: "Add a conclusion", value: () => add(session) },
  ];
  const chosen = await ui.select({ title: "Memory", choices });
  await chosen?.();
}

/** @param {Session} session */
async function search(session) {
  const query = await session.ui.prompt({
    title: "Find conclusions",
    description: "What should they be about?",
  });
  if (query !== undefined) await list(session, query);
}

/** @param {Session} session */
async function add({ ui, request }) {
  const description = "One lasting fact about you, such as a preference.";
  const content = await ui.prompt({ title: "Add a conclusion", description });
  if (content !== undefined) ui.toast("success", (await request({ type: "remember", content })).message);
}

/**
 * @param {Session} session
 * @param {string} query
 */
async function list({ ui, request }, query) {
  /** @type {{ items: { id: string, text: string, day?: string }[], truncated: boolean, warning?: string }} */
  const found = await ui.progress({ title: "Conclusions", text: "Looking…" }, ({ signal }) =>
    request({ type: "conclusions", query }, signal),
  );
  let { items } = found;
  if (!items.length) {
    if (found.warning) ui.toast("warning", found.warning);
    else ui.toast("info", query ? "No conclusion matches." : "There are no conclusions yet.");
  }
  const subject = query
    ? "Closest conclusions"
    : found.truncated
      ? `The newest ${items.length} conclusions`
      : "Conclusions";
  // The list would cover a toast.
  const title = found.warning ? `${subject} (only those kept on this machine)` : subject;

  while (items.length) {
    const picked = await ui.select({
      title,
      choices: items.map((item) => ({ title: item.text, value: item.id })),
    });
    const item = items.find(({ id }) => id === picked);
    if (!item) return;
    const question = { title: `Conclusion of ${item.day ?? "an unknown day"}`, message: item.text };
    if (await ui.confirm({ ...question, yes: "Forget it", no: "Keep it", cautious: true })) {
      await request({ type: "forget", target: item.id });
      ui.toast("success", "Forgotten.");
      items = items.filter((other) => other !== item);
    }
  }
}
