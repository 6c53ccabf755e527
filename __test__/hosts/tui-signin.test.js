// An install that has to build its addon, then the upgrade question, and signing in and out.

import assert from "node:assert/strict";
import { chmodSync, cpSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { bundledAddon } from "../../js/addon/package.js";
import { makeHome } from "../support/home.js";
import { startHoncho } from "../support/honcho/index.js";
import { createOAuth } from "../support/oauth.js";
import { CHECKOUT, GENERATIONS, openHost } from "../support/opencode.js";
import { NEEDS_TMUX, terminalsFor } from "../support/terminal.js";

const PACKAGE = ["package.json", "js", "skills", "src", "build.rs", "Cargo.toml", "Cargo.lock", ".cargo"];

/**
 * The package without its addon, at a path with a colon, as a git install has it. In place of cargo
 * there is a script that hands over the addon under test once `finishBuild` is called.
 */
function installFromSources(scratch) {
  const folder = join(scratch.path, "git+file:", "plugin");
  for (const entry of PACKAGE) cpSync(join(CHECKOUT, entry), join(folder, entry), { recursive: true });
  const library = join(scratch.path, "built.so");
  cpSync(bundledAddon(), library);
  const artifact = JSON.stringify({ target: { kind: ["cdylib"] }, filenames: [library] });
  const wait = `while [ -d '${scratch.path}' ] && [ ! -e '${scratch.path}/done' ]; do sleep 0.1; done`;
  const cargo = scratch.write("bin/cargo", `#!/bin/sh\n${wait}\necho '${artifact}'\n`);
  chmodSync(cargo, 0o755);
  const env = { PATH: dirname(cargo) + delimiter + process.env.PATH };
  return { folder, env, finishBuild: () => scratch.write("done", "") };
}

/** The link in a dialog, which wraps over several lines. */
const linkIn = (screen) => /http:\S+authorize[\s\S]+?S256/.exec(screen.replace(/\s*\n\s*/g, ""))[0];

for (const generation of GENERATIONS) {
  test(`a build, the upgrade question and sign-in in OpenCode ${generation}.x`, NEEDS_TMUX, async (t) => {
    const open = terminalsFor(t);
    const [scratch, oauth] = [makeHome(), createOAuth()];
    const honcho = await startHoncho({ oauth: Object.assign(oauth.handle, { accepts: oauth.accepts }) });
    t.after(() => Promise.all([honcho.stop(), scratch.remove()]));
    const { folder, env, finishBuild } = installFromSources(scratch);
    const older = { baseUrl: honcho.url, peerName: "ann" };
    const host = await openHost(t, generation, { honcho: older, plugins: [folder], env });
    const terminal = await open(host.tui());
    const saved = () => JSON.parse(readFileSync(host.home.configPath, "utf8"));

    await terminal.waitFor("○ honcho unavailable");
    await terminal.command("/honcho:status");
    await terminal.waitFor(/\/honcho:status +esc\s+Honcho memory is building its addon/);
    await terminal.press("Enter");
    finishBuild();

    await terminal.waitFor("Keep directional");
    await terminal.press("Escape");
    await terminal.waitFor("○ honcho needs /honcho:login");
    assert.deepEqual(saved(), older);
    await terminal.command("/honcho:config");
    await terminal.choose("Switch to unified");
    await terminal.waitFor("Import earlier chats?");
    await terminal.press("Escape");
    await terminal.choose("observationMode");
    await terminal.waitFor(/● unified/);
    await terminal.press("Escape");
    assert.equal(saved().hosts.opencode.observationMode, "unified");

    async function logOut(choice) {
      await terminal.waitFor("● honcho ann · 0 conclusions");
      await terminal.command("/honcho:logout");
      await terminal.choose(choice);
      await terminal.waitFor("○ honcho needs /honcho:login");
    }

    await terminal.command("/honcho:login");
    await terminal.choose("With a device");
    oauth.approve(/code (\S{9})/.exec(await terminal.waitFor(/approve the code \S{9}/))[1]);
    await terminal.waitFor(`Signed in to ${honcho.url}`);
    const tokens = [saved().oauth.accessToken, saved().oauth.refreshToken];
    await logOut("Sign out here only");
    assert.equal(oauth.revocations, 0);
    assert.ok(oauth.accepts(saved().oauth.accessToken));

    await terminal.command("/honcho:login");
    await terminal.choose("Over SSH");
    const approved = await fetch(linkIn(await terminal.waitFor("Paste that page's")), { redirect: "manual" });
    await terminal.paste("http://127.0.0.1/callback?code=1&state=2");
    await terminal.press("Enter");
    await terminal.waitFor("That was not the address");
    await terminal.paste(approved.headers.get("location"));
    await terminal.press("Enter");
    await logOut("Revoke it");
    assert.equal(oauth.revocations, 1);

    await terminal.command("/honcho:login");
    await terminal.choose("In a browser");
    const abandoned = new URL(linkIn(await terminal.waitFor("copy the link"))).searchParams.get(
      "redirect_uri",
    );
    await terminal.press("c");
    await terminal.waitFor("Sent to your clipboard");
    await terminal.press("Escape");
    await terminal.command("/honcho:login");
    await terminal.choose("In a browser");
    const page = await fetch(linkIn(await terminal.waitFor("copy the link")));
    assert.match(await page.text(), /Signed in to Honcho/);
    await terminal.waitFor("● honcho ann · 0 conclusions");
    await assert.rejects(fetch(abandoned), "Escape closes the port");

    const output = await terminal.output();
    assert.ok(tokens.every((token) => !output.includes(token)));
  });
}
