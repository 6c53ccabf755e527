// /honcho:login and /honcho:logout, and the parts of them that setup shares.

/** @import { Session } from "./commands.js" */
/** @typedef {{ url: string, hint: string }} Address */
/** @typedef {"browser" | "remoteBrowser" | "device"} Way */
/** @typedef {{ key: string } | { way: Way }} Proof */
/** @typedef {{ level: "success" | "warning", message: string }} Outcome */

const WAYS = {
  browser: { title: "In a browser", description: "on this machine" },
  remoteBrowser: { title: "Over SSH", description: "open a link elsewhere and paste the result" },
  device: { title: "With a device code", description: "approve it from anywhere" },
  key: { title: "With an API key" },
};

/**
 * Asks for a key, or for a way to sign in where the server has one.
 * @param {Session} session
 * @param {Address} address
 * @returns {Promise<Proof | undefined>}
 */
export async function askForProof({ ui, request }, { url, hint }) {
  /** @type {Way[]} */
  const ways = await ui.progress({ title: "Connect to Honcho", text: `Contacting ${url}…` }, ({ signal }) =>
    request({ type: "loginWays", url }, signal),
  );
  const choices = [...ways, /** @type {const} */ ("key")].map((value) => ({ ...WAYS[value], value }));
  const way = ways.length ? await ui.select({ title: "How do you want to sign in?", choices }) : "key";
  if (way !== "key") return way && { way };
  const key = await ui.secret({ title: "API key", description: hint });
  return key === undefined ? undefined : { key };
}

/**
 * @param {Session} session
 * @param {{ url: string, way: Way, peerName?: string }} order
 * @returns {Promise<Outcome | undefined>} nothing if the person gave up
 */
export async function signIn({ ui, request }, order) {
  const title = "Sign in to Honcho";
  /** @type {(text: string, body: { type: string, pasted?: string }, link?: string) => Promise<any>} */
  const waitFor = (text, body, link) =>
    ui.progress({ title, text, link }, ({ signal }) => request(body, signal));
  try {
    const { url, code, note } = await waitFor("Starting…", { type: "loginStart", ...order });
    if (order.way !== "remoteBrowser") {
      const text = code
        ? `Open ${url}\nand approve the code ${code}\n\n${note}`
        : `Approve the sign-in in your browser. If none opened, go to:\n\n${url}`;
      return await waitFor(text, { type: "loginFinish" }, url);
    }
    const link = `Open this link${ui.copy(url) ? " (sent to your clipboard)" : ""} and approve:\n${url}\n\n`;
    for (let ask = "The browser ends on a page that does not load. Paste that page's address."; ; ) {
      const pasted = await ui.secret({ title, description: link + ask });
      if (pasted === undefined) return undefined;
      const outcome = await waitFor("Checking…", { type: "loginFinish", pasted });
      if (outcome) return outcome;
      ask = "That was not the address. Paste all of it, from http://127.0.0.1 on.";
    }
  } finally {
    await request({ type: "loginEnd" });
  }
}

/** @param {Session} session */
export async function logIn(session) {
  const { ui, request } = session;
  const { url, configured } = await request({ type: "setupStart" });
  const message = `Memory is local only. Sign in at ${url}? For a server of your own, use /honcho:setup.`;
  if (!configured && !(await ui.confirm({ title: "Sign in to Honcho", message }))) return;
  const address = await request({ type: "setupAddress", url });
  for (let proof = await askForProof(session, address); proof; ) {
    if ("way" in proof) {
      const outcome = await signIn(session, { url, ...proof });
      return outcome && ui.toast(outcome.level, outcome.message);
    }
    const { message, again } = await ui.progress(
      { title: "Sign in to Honcho", text: `Checking ${url}…` },
      ({ signal }) => request({ type: "setupFinish", url, ...proof }, signal),
    );
    if (!again) return ui.toast("success", message);
    if (!(await ui.confirm({ title: "Not signed in", message, yes: "Try again", no: "Cancel" }))) return;
    if (again !== "url") proof = await askForProof(session, address);
  }
}

/** @param {Session} session */
export async function logOut({ ui, request }) {
  const title = "Sign out of Honcho";
  const used = await request({ type: "credentialInUse" });
  if (!used) return ui.toast("info", "There is no key or sign-in to sign out of.");
  const revokeShared = await ui.select({
    title: used.shared ? "Other Honcho tools share this sign-in" : title,
    choices: used.shared
      ? [
          { title: "Sign out here only", description: "the other tools stay signed in", value: false },
          { title: "Revoke it", description: "signs them all out", value: true },
        ]
      : [{ title: `Stop using the ${used.origin}`, value: false }],
  });
  if (revokeShared === undefined) return;
  const { level, message } = await ui.progress({ title, text: "Signing out…" }, () =>
    request({ type: "logout", revokeShared }),
  );
  ui.toast(level, message);
}
