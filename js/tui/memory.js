// /honcho:memory

/** @import { Session } from "./commands.js" */
/** @import { Choice } from "./ui.js" */
/** @typedef {{ id?: string | null, text: string, about: string }} Entry */
/** @typedef {() => Promise<unknown>} Step It gives what it changed, if anything. */

/**
 * @param {Session} session
 * @param {string} [typed]
 * @returns {Promise<void>}
 */
export async function browseMemory(session, typed = "") {
  const { ui, request } = session;
  let query = typed;
  /** @type {unknown} The list would cover a toast, so it says this itself. */
  let done;
  /** @type {Choice<Step>[]} */
  const actions = [
    ...(ui.chat()
      ? [{ title: "What this chat was given", description: "and why", value: () => given(session) }]
      : []),
    { title: "Add a conclusion", value: () => add(session) },
    { title: "Replaced conclusions", description: "to read or restore", value: () => replaced(session) },
  ];
  for (;;) {
    const step = await ui.search({
      title: "Memory",
      placeholder: "Search conclusions and messages",
      value: query,
      async find(text, signal) {
        query = text;
        const named = actions.filter(({ title }) =>
          title.toLowerCase().startsWith(text.trim().toLowerCase()),
        );
        /** @type {{ items: Entry[], warning?: string }} */
        const { items, warning } = await request({ type: "find", query: text }, signal);
        const note = done ? String(done) : warning;
        done = undefined;
        return { choices: [...named, ...choicesOf(session, items)], note };
      },
    });
    if (!step) return;
    done = await step();
    if (actions.some(({ value }) => value === step)) return void (done && ui.toast("success", String(done)));
  }
}

/**
 * Honcho's own words have no id, so picking them looks for the conclusion behind them.
 * @param {Session} session
 * @param {Entry[]} entries
 * @returns {Choice<Step>[]}
 */
const choicesOf = (session, entries) =>
  entries.map(({ id, text, about }) => ({
    title: text,
    description: about,
    value: () => (id ? inspect(session, id) : browseMemory(session, text)),
  }));

/** @param {Session} session */
async function given(session) {
  const report = await session.request({ type: "given" });
  if (report.items.length === 0) return void (await session.ui.report(report));
  if (await session.ui.report(report, "correct or forget one"))
    return pick(session, report.title, report.items);
}

/** @param {Session} session */
async function replaced(session) {
  const entries = await session.request({ type: "replaced" });
  if (entries.length === 0) return session.ui.toast("info", "No conclusion has been replaced.");
  return pick(session, "Replaced conclusions", entries);
}

/**
 * @param {Session} session
 * @param {string} title
 * @param {Entry[]} entries
 */
async function pick(session, title, entries) {
  return (await session.ui.select({ title, choices: choicesOf(session, entries) }))?.();
}

/** @param {Session} session */
async function add({ ui, request }) {
  const description = "One lasting fact about you, such as a preference.";
  const content = await ui.prompt({ title: "Add a conclusion", description });
  if (content !== undefined) ui.toast("success", (await request({ type: "remember", content })).message);
}

/**
 * @param {Session} session
 * @param {string} target
 */
async function inspect({ ui, request }, target) {
  const { report, fact } = await request({ type: "details", target });
  if (!(await ui.report(report, fact ? "change or forget it" : "forget it"))) return;

  /** @type {(change: object, done: string) => Step} */
  const edit = (change, done) => async () => {
    await request({ type: "edit", target, ...change });
    return done;
  };
  async function reword() {
    const content = await ui.prompt({ title: "Edit the conclusion", value: fact.text });
    if (content?.trim()) return edit({ content }, "Corrected.")();
  }
  async function forget() {
    const question = {
      title: `Forget ${report.title.toLowerCase()}?`,
      message: report.sections[0].rows[0].text,
    };
    if (!(await ui.confirm({ ...question, yes: "Forget it", no: "Keep it", cautious: true }))) return;
    await request({ type: "forget", target });
    return "Forgotten.";
  }
  if (!fact) return forget();

  const changes = fact.replaced
    ? [{ title: "Restore", value: edit({}, "Restored.") }]
    : [
        { title: "Edit", value: reword },
        fact.pinned
          ? { title: "Unpin", value: edit({ pin: false }, "Unpinned.") }
          : { title: "Pin", description: "give it to every chat", value: edit({ pin: true }, "Pinned.") },
        fact.scope === "project"
          ? { title: "Use in every project", value: edit({ scope: "user" }, "It holds in every project.") }
          : {
              title: "Keep to this project",
              value: edit({ scope: "project" }, "It holds only in this project."),
            },
      ];
  return (
    await ui.select({ title: report.title, choices: [...changes, { title: "Forget", value: forget }] })
  )?.();
}
