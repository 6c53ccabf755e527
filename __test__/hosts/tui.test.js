// A new user's way through the commands, in one 80×24 terminal for each generation.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startHoncho } from "../support/honcho/index.js";
import { GENERATIONS, openHost } from "../support/opencode.js";
import { NEEDS_TMUX, terminalsFor } from "../support/terminal.js";
import { until } from "../support/wait.js";

const HOSTILE = "Drinks \x1b[31mgreen\x1b[0m tea\x1b]0;planted title\x07 at four";

for (const generation of GENERATIONS) {
  test(`the commands in OpenCode ${generation}.x`, NEEDS_TMUX, async (t) => {
    const open = terminalsFor(t);
    const host = await openHost(t, generation);
    const [honcho, gone] = [await startHoncho({ key: randomUUID() }), await startHoncho()];
    await gone.stop();
    t.after(() => honcho.stop());
    for (const content of ["Indents Python with tabs", "Deploys on Fridays", HOSTILE]) {
      honcho.workspace().conclude({ content, observer_id: "ann", observed_id: "ann" });
    }
    const terminal = await open(host.tui());
    const saved = () => JSON.parse(readFileSync(host.home.configPath, "utf8"));
    const conclusions = () => honcho.workspace().conclusions.map(({ content }) => content);
    const sent = () => honcho.messages().map(({ content }) => content);

    /** Each step starts where the last one ended, so the first failure ends the test. */
    async function step(name, run) {
      let passed = false;
      await t.test(name, async () => {
        await run();
        passed = true;
      });
      assert.ok(passed, name);
    }

    async function answer(question, text) {
      await terminal.waitFor(question);
      await terminal.press("C-u");
      await terminal.paste(text);
      await terminal.press("Enter");
    }

    async function say(prompt) {
      host.model.script(prompt, `Heard ${prompt.length} characters.`);
      await terminal.send(prompt);
      await terminal.waitFor(`Heard ${prompt.length} characters.`);
    }

    await step("starts local only, and creates no store by looking", async () => {
      await terminal.waitFor("◐ honcho local only · 0 conclusions");
      assert.ok(!existsSync(`${host.home.state}/memory.db`));
    });

    await step("setup tells an unreachable host, a wrong URL and a wrong key apart", async () => {
      await terminal.command("/honcho:setup");
      await terminal.choose("Self-hosted");
      await answer("Honcho's address", gone.url);
      await answer("Paste a key", "");
      await answer("Your name", "ann");
      await terminal.waitFor(`Cannot reach ${gone.url}`);
      await terminal.press("Enter");
      // The same address again, for which the key is not asked twice.
      await answer("Honcho's address", gone.url);
      await terminal.waitFor(`Cannot reach ${gone.url}`);
      await terminal.press("Enter");
      await answer("Honcho's address", `${honcho.url}/docs`);
      await answer("Paste a key", "");
      await terminal.waitFor("does not answer as Honcho does");
      await terminal.press("Enter");
      await answer("Honcho's address", `${honcho.url}/v3/`);
      await answer("Paste a key", "not-the-key");
      await terminal.waitFor("refused that key");
      assert.ok(!existsSync(host.home.configPath));
    });

    await step("setup masks a key that is typed and pasted, saves, and offers import", async () => {
      await terminal.press("Enter");
      await terminal.waitFor("Paste a key");
      await terminal.type(`${honcho.key.slice(0, 9)}x`);
      await terminal.press("BSpace");
      await terminal.paste(`${honcho.key.slice(9)}\n`);
      await terminal.waitFor(new RegExp(` •{${honcho.key.length}}▏`));
      await terminal.press("Enter");
      await terminal.waitFor("Import earlier chats?");
      await terminal.press("Escape");
      await terminal.waitFor("● honcho ann · 3 conclusions");
      const { apiKey, baseUrl, peerName } = saved();
      assert.deepEqual([apiKey, baseUrl, peerName], [honcho.key, honcho.url, "ann"]);
    });

    await step("a config edit is checked, saved, and shown with its source", async () => {
      await terminal.command("/honcho:config");
      await terminal.choose("maxConclusions");
      await answer("The most facts", "many");
      await terminal.waitFor("must be a whole number from 1 to 100");
      await terminal.press("Enter");
      await answer("The most facts", "7");
      await terminal.waitFor("maxConclusions is now 7.");
      await terminal.command("/honcho:config");
      await terminal.choose("saveToolUse");
      await terminal.waitFor("Record significant");
      await terminal.choose("false");
      await terminal.waitFor("saveToolUse is now false.");
      assert.equal(saved().hosts.opencode.maxConclusions, 7);
      assert.equal(saved().hosts.opencode.saveToolUse, false);

      await terminal.command("/honcho:settings");
      await terminal.waitFor(
        /maxConclusions +7 +← hosts\.opencode\.maxConclusions/,
        /Config +~\/\.honcho\/config\.json/,
      );
      await terminal.waitFor(/↓ \d+ more/);
      await terminal.press("End");
      await terminal.waitFor(/localRetentionDays +not set/);
      await terminal.press("Enter");
    });

    await step("a new address is confirmed before the key goes there", async () => {
      await terminal.command("/honcho:config");
      await terminal.choose("baseUrl");
      await answer("Where Honcho runs", gone.url);
      await terminal.waitFor(/Your key[\s\S]+› Cancel/);
      await terminal.press("Enter");
      assert.equal(saved().baseUrl, honcho.url);
    });

    await step("Escape leaves the import's preview", async () => {
      await terminal.command("/honcho:import");
      await terminal.waitFor("enter continue");
      await terminal.press("Escape");
      await until(async () => !(await terminal.screen()).includes("Import"), "every import dialog to close");
    });

    await step("a conclusion is forgotten and another added", async () => {
      await terminal.command("/honcho:memory");
      await terminal.waitFor("Drinks green tea at four");
      await terminal.type("Deploys on Frid");
      await terminal.waitFor(/› Deploys on Fridays[\s\S]*\d{4}-\d\d-\d\d, in every project/);
      await terminal.press("Enter");
      await terminal.waitFor("enter change or forget it");
      await terminal.press("Enter");
      await terminal.waitFor("Keep to this project");
      await terminal.choose("Forget");
      await terminal.waitFor("› Keep it");
      await terminal.press("Left", "Enter");
      await terminal.waitFor("Forgotten.");
      await terminal.waitFor("Deploys on Frid▏");
      await terminal.press("C-u");
      await terminal.waitFor("Indents Python");
      await terminal.type("Indents Py");
      await terminal.waitFor("› Indents Python");
      await terminal.press("Enter");
      await terminal.waitFor("enter change or forget it");
      await terminal.press("Enter");
      await terminal.waitFor("give it to every chat");
      await terminal.choose("Pin");
      await terminal.waitFor("Pinned.");
      await terminal.press("Escape");
      await until(() => !conclusions().includes("Deploys on Fridays"));
      await terminal.waitFor("● honcho ann · 2 conclusions");

      await terminal.command("/honcho:memory");
      await terminal.choose("Add a conclusion");
      await answer("One lasting fact", "Writes commit subjects in the imperative");
      await terminal.waitFor("● honcho ann · 3 conclusions");
      assert.ok(conclusions().includes("Writes commit subjects in the imperative"));
    });

    await step("the sidebar and /honcho:memory show what a turn recalled", async () => {
      await say("hello there, a first question");
      honcho.workspace().conclude({ content: "Pins Postgres at 16", observer_id: "ann", observed_id: "ann" });
      await say("which Postgres do I pin?");
      await terminal.waitFor("● honcho ann · 4 conclusions");
      await terminal.command("/honcho:memory");
      await terminal.choose("What this chat");
      await terminal.waitFor(
        /With “which Postgres do I pin\?”\s+Conclusion +Pins Postgres at 16/,
        /At the start[\s\S]+Drinks green tea at four[\s\S]+Why: /,
      );
      await terminal.press("Escape");
      await terminal.resize(160, 40);
      await terminal.waitFor("• Pins Postgres at 16");
      await terminal.resize(80, 24);
    });

    await step("status is live", async () => {
      await until(() => sent().length === 4);
      await terminal.command("/honcho:status");
      await terminal.waitFor(
        `connected to ${honcho.url}`,
        /Credential +API key from apiKey \(root\)/,
        /Peers +ann \(you\) · opencode \(the agent\)/,
        /Session +per-directory-opencode-shop-opencode/,
        /Conclusions +4/,
        /Deriving +2 pending.*\s+Waiting is normal/,
        /To send +0 waiting · 0 held · 0 set aside/,
      );
      await terminal.press("Enter");
    });

    await step("an idle footer asks Honcho nothing", async () => {
      const count = () => honcho.requests.length;
      // Three of the footer's looks at the store, after the count that the last command set off.
      await until(async () => {
        const before = count();
        await sleep(6_500);
        return count() === before;
      }, "a quiet spell");
    });

    await step("the footer goes offline and comes back", async () => {
      await honcho.stop();
      await say("this is said during the outage");
      await terminal.waitFor("○ honcho offline · 2 waiting");
      await terminal.command("/honcho");
      await terminal.waitFor(`failing at ${honcho.url}`, /To send +2 waiting/);
      await terminal.press("Enter");
      await honcho.start();
      await terminal.waitFor("● honcho ann · 4 conclusions");
      assert.ok(sent().includes("this is said during the outage"));
    });

    await step("a private chat sends nothing until it is turned on again", async () => {
      await terminal.command("/honcho:off");
      await terminal.choose("In this chat");
      await terminal.waitFor("○ honcho off in this chat");
      await say("between us");
      await terminal.command("/honcho:on");
      await terminal.choose("In this chat");
      await terminal.waitFor("● honcho ann");
      await say("for the record again");
      await until(() => sent().includes("for the record again"));
      assert.ok(!sent().includes("between us"));
    });

    await step("neither the key nor a stored escape ever reached the terminal", async () => {
      const output = await terminal.output();
      assert.ok(output.includes("Drinks green tea at four"));
      for (const unwanted of [
        honcho.key.slice(0, 8),
        honcho.key.slice(-12),
        "not-the-key",
        "planted title",
      ]) {
        assert.ok(!output.includes(unwanted), unwanted);
      }
    });
  });
}
