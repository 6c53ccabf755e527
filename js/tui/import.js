// /honcho:import: a dry run, a chance to narrow it, and then the import.

/** @import { Head, History } from "./history.js" */
/** @import { Choice, Progress, Report, Request, Ui } from "./ui.js" */
/** @typedef {{ project?: string, since?: string, until?: string }} Selection */
/** @typedef {{ title: string, question: string, confirmed: object }} Offer */
/** @typedef {{ from?: string, chats: Head[], templates: string[], selection: Selection, confirmed?: object }} Order */
/** @typedef {{ report: Report, offers: Offer[], summary: any }} Result */

/** @param {{ ui: Ui, request: Request, history: History }} session */
export async function importHistory({ ui, request, history }) {
  const source = await chooseSource(ui, request);
  if (!source) return;
  const { from } = source;
  const reading = { title: "Import: dry run", text: "Listing chats…" };
  const [chats, templates] = await ui.progress(reading, async ({ signal }) => {
    if (!from) return Promise.all([history.chats(signal), history.templates?.(signal) ?? []]);
    await request({ type: "importFind", from }, signal);
    return [[], []];
  });
  /** @type {(title: string, choice: Pick<Order, "selection" | "confirmed">) => Promise<Result>} */
  const run = (title, choice) =>
    ui.progress({ title, text: "Starting…" }, (progress) =>
      runImport(request, history, { from, chats, templates, ...choice }, progress),
    );

  /** @type {Selection} */
  let selection = {};
  for (;;) {
    const preview = await run(reading.title, { selection });
    if (preview.offers.length === 0) return ui.report(preview.report);
    const next =
      (await ui.report(preview.report, "continue")) && (await decide(ui, request, preview, selection));
    if (!next) return;
    if (next.confirmed) return ui.report((await run("Importing", next)).report);
    selection = next.selection;
  }
}

/**
 * Asks only if there is more than OpenCode's history.
 * @param {Ui} ui
 * @param {Request} request
 * @returns {Promise<Pick<Order, "from"> | undefined>}
 */
async function chooseSource(ui, request) {
  /** @type {Choice<string>[]} */
  const others = await request({ type: "importSources" });
  if (others.length === 0) return {};
  const choices = [{ title: "OpenCode", value: "" }, ...others];
  const from = await ui.select({ title: "Import from", choices });
  return from === undefined ? undefined : { from: from || undefined };
}

/**
 * Feeds the engine the chats that it asks for, until its run has ended.
 * @param {Request} request
 * @param {Pick<History, "messages">} history
 * @param {Order} order
 * @param {Progress} progress
 * @returns {Promise<Result>}
 */
export async function runImport(request, history, order, { update, signal }) {
  const heads = new Map(order.chats.map((head) => [head.id, head]));
  /** @param {string} id */
  async function read(id) {
    const info = /** @type {Head} */ (heads.get(id));
    try {
      return { info, messages: await history.messages(info, signal) };
    } catch (error) {
      const { message, data } = /** @type {Error & { data?: Error }} */ (error);
      return { error: message ?? data?.message ?? String(error) };
    }
  }

  let step = await request({ type: "importStart", ...order });
  while (!step.result) {
    update(step.text);
    const chats = await Promise.all(step.wanted.map(read));
    step = await request({ type: "importStep", run: step.run, chats, cancel: signal.aborted });
  }
  return step.result;
}

/**
 * @param {Ui} ui
 * @param {Request} request
 * @param {Result} preview
 * @param {Selection} selection
 * @returns {Promise<Pick<Order, "selection" | "confirmed"> | undefined>} what to run next
 */
async function decide(ui, request, preview, selection) {
  const project = selection.project ? undefined : ".";
  /** @type {Choice<() => Promise<Pick<Order, "selection" | "confirmed"> | void>>[]} */
  const choices = [
    ...preview.offers.map(({ title, question, confirmed }) => ({
      title,
      value: async () =>
        (await ui.confirm({ title, message: question })) ? { selection, confirmed } : undefined,
    })),
    {
      title: project ? "Narrow to this project" : "Widen to all projects",
      value: async () => ({ selection: { ...selection, project } }),
    },
    {
      title: "Choose a period",
      value: async () => {
        const period = await askPeriod(ui, request);
        return period && { selection: { project: selection.project, ...period } };
      },
    },
    ...(preview.summary.destination
      ? [{ title: "Bring down what Honcho has", value: () => pull(ui, request) }]
      : []),
    { title: "Show the preview again", value: async () => void (await ui.report(preview.report, "go back")) },
  ];
  for (;;) {
    const action = await ui.select({ title: "Import history", choices });
    const next = await action?.();
    if (next || !action) return next || undefined;
  }
}

/**
 * It sends nothing, so it needs no preview.
 * @param {Ui} ui
 * @param {Request} request
 */
async function pull(ui, request) {
  const reading = { title: "Import from Honcho", text: "Reading your sessions…" };
  const report = await ui.progress(reading, ({ signal }) => request({ type: "importPull" }, signal));
  await ui.report(report, "go back");
}

/**
 * @param {Ui} ui
 * @param {Request} request
 * @returns {Promise<Selection | undefined>}
 */
async function askPeriod(ui, request) {
  const recent = [7, 30, 90, 365].map((days) => ({ title: `The last ${days} days`, value: `${days}d` }));
  const choices = [
    { title: "All time", value: "" },
    ...recent,
    { title: "Between two days", value: "between" },
  ];
  let since = await ui.select({ title: "Period", choices });
  if (since !== "between") return since === undefined ? undefined : { since };
  const day = { description: "Leave it empty for no limit.", placeholder: "2026-01-31" };
  since = await ui.prompt({ title: "First day", ...day });
  const until = since === undefined ? undefined : await ui.prompt({ title: "Last day", ...day });
  if (until === undefined) return;
  try {
    await request({ type: "importPeriod", since, until });
    return { since, until };
  } catch (error) {
    ui.toast("error", /** @type {Error} */ (error).message);
  }
}
