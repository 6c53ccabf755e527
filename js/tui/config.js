// /honcho:config

import { offerImport, upgrade } from "./upgrade.js";

/** @import { Session } from "./commands.js" */
/** @import { Ui } from "./ui.js" */

/**
 * @typedef {object} Field
 * @property {string} key
 * @property {string} meaning
 * @property {string[]} choices
 * @property {boolean} secret
 * @property {string} summary
 * @property {string | null} saved
 * @property {boolean} hidden
 * @property {string} default
 */

/** @param {Session} session */
export async function editSettings(session) {
  const { ui, request } = session;
  await upgrade(session);
  /** @type {Field[]} */
  const fields = await request({ type: "fields" });
  const choices = fields.map(({ key, summary }) => ({ title: key, description: summary, value: key }));
  const key = await ui.select({ title: "Change a setting", choices });
  const field = fields.find((candidate) => candidate.key === key);
  if (!field) return;

  for (let text = await ask(ui, field); text !== undefined; text = await ask(ui, field, text)) {
    if (text === (field.saved ?? "") && !field.hidden) return;
    try {
      const hidden = field.hidden && "This replaces a saved value that is not shown, since it holds a key.";
      const caution = (await request({ type: "caution", key, text })) ?? hidden;
      const question = { title: field.key, message: caution, yes: "Save it", no: "Cancel", cautious: true };
      if (caution && !(await ui.confirm(question))) return;
      const { level, message } = await request({ type: "set", key, text });
      ui.toast(level, message);
    } catch (error) {
      const message = `${/** @type {Error} */ (error).message} Nothing was saved.`;
      if (await ui.confirm({ title: field.key, message, yes: "Try again", no: "Cancel" })) continue;
      return;
    }
    if (key === "observationMode" && text === "unified" && field.summary !== text) await offerImport(session);
    return;
  }
}

/**
 * @param {Ui} ui
 * @param {Field} field
 * @param {string} [typed] what was refused, to be corrected
 */
function ask(ui, field, typed) {
  const { key: title, meaning } = field;
  if (field.secret) return ui.secret({ title, description: meaning });
  if (field.choices.length) {
    const choices = field.choices.map((value) => {
      return { title: value, value, description: value === field.default ? "default" : undefined };
    });
    return ui.select({ title: `${title}\n${meaning}`, choices, current: field.summary });
  }
  const description = `${meaning} Leave it empty for the default.`;
  return ui.prompt({ title, description, placeholder: field.default, value: typed ?? field.saved ?? "" });
}
