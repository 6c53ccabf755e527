// /honcho:setup

import { askForProof, signIn } from "./signin.js";
import { askAboutUpgrade, offerImport } from "./upgrade.js";

/** @import { Session } from "./commands.js" */
/** @import { Address, Proof } from "./signin.js" */

/** @param {Session} session */
export async function setUp(session) {
  const { ui, request } = session;
  const start = await request({ type: "setupStart" });
  const account = await request({ type: "setupAccount" });
  const place = await ui.select({
    title: "Where should memory be kept?",
    choices: [
      { title: "Honcho cloud", description: "needs an account at honcho.dev", value: "cloud" },
      { title: "Self-hosted", description: "a Honcho server of your own", value: "own" },
      { title: "Local only", description: "no account; nothing leaves this machine", value: "local" },
    ],
  });
  if (!place) return;

  /** @type {Address | undefined} */
  let address = place === "cloud" ? await request({ type: "setupAddress", url: start.cloudUrl }) : undefined;
  /** @type {Proof | undefined} */
  let proof = { key: "" };
  /** @type {string | undefined} */
  let peerName = start.peerName;
  /** @type {string | undefined} */
  let workspace;
  for (let questions = ["url", "key", "peerName"]; ; ) {
    if (place === "own" && questions.includes("url")) {
      const tried = address?.url;
      address = await askForAddress(session, tried ?? start.selfHostedUrl);
      if (!address) return;
      // A key is never carried over to another address.
      if (address.url !== tried) questions.push("key");
    }
    if (address && questions.includes("key")) proof = await askForProof(session, address);
    if (!proof) return;
    if (questions.includes("peerName")) {
      const description = "Use the same name in your other Honcho tools to share memory with them.";
      peerName = await ui.prompt({ title: "Your name", description, value: peerName });
    }
    if (peerName === undefined) return;
    if (questions.includes("workspace")) {
      const description = "The workspace that your key was made for.";
      workspace = await ui.prompt({ title: "Workspace", description, value: workspace ?? start.workspace });
      if (workspace === undefined) return;
    }

    const verdict = await connect(session, address, proof, { peerName, workspace });
    if (!verdict) return;
    const { message, again } = verdict;
    if (!again) {
      if (!address) return ui.toast("success", message);
      await offerToBring(session, account);
      await askAboutUpgrade(session);
      return offerImport(session, message);
    }
    if (!(await ui.confirm({ title: "Setup did not work", message, yes: "Try again", no: "Cancel" }))) return;
    questions = [again];
  }
}

/**
 * @param {Session} session
 * @param {Address | undefined} address none for local only
 * @param {Proof} proof
 * @param {{ peerName: string, workspace?: string }} names
 * @returns {Promise<{ message: string, again?: string } | undefined>} `again` is the question to ask again
 */
function connect(session, address, proof, { peerName, workspace }) {
  if (address && "way" in proof) return signIn(session, { url: address.url, ...proof, peerName });
  const waiting = { title: "Set up memory", text: address ? `Checking ${address.url}…` : "Saving…" };
  const answers = { type: "setupFinish", url: address?.url, ...proof, peerName, workspace };
  return session.ui.progress(waiting, ({ signal }) => session.request(answers, signal));
}

/**
 * @param {Session} session
 * @param {number | null} account the one that was in use before setup
 */
async function offerToBring({ ui, request }, account) {
  const left = account && (await request({ type: "setupLeftBehind", account }));
  const title = "Bring your memory along?";
  if (!left || !(await ui.confirm({ title, message: left, yes: "Bring it", no: "Leave it" }))) return;
  const { level, message } = await ui.progress({ title, text: "Moving…" }, () =>
    request({ type: "setupBring", account }),
  );
  ui.toast(level, message);
}

/**
 * @param {Session} session
 * @param {string} value
 * @returns {Promise<Address | undefined>}
 */
async function askForAddress(session, value) {
  const { ui, request } = session;
  const url = await ui.prompt({
    title: "Honcho's address",
    description: "Where your Honcho server answers.",
    value,
  });
  if (url === undefined) return undefined;
  try {
    return await request({ type: "setupAddress", url });
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    const retry = await ui.confirm({
      title: "That address cannot be used",
      message,
      yes: "Try again",
      no: "Cancel",
    });
    return retry ? askForAddress(session, url) : undefined;
  }
}
