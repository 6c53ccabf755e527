// /honcho:import in real OpenCode, over history that was made before the plugin was installed.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { BIN } from "../support/cli.js";
import { configFor, contents, SESSION } from "../support/engine.js";
import { DAY, exportOf, START, textsOf } from "../support/history.js";
import { ADD_MESSAGES, startHoncho } from "../support/honcho/index.js";
import { expected, held, marks } from "../support/import.js";
import { CHECKOUT, GENERATIONS, openHost } from "../support/opencode.js";
import { NEEDS_TMUX, terminalsFor } from "../support/terminal.js";
import { until } from "../support/wait.js";

/** More than a page of chats, as the plugin asks for them. */
const SHORT_CHATS = 205;

/** Gives the long chat, and for each other one what Honcho should get. */
async function seed(host) {
  const { generation, home } = host;
  const directories = ["shop", "blog", "gone"].map((name) => home.project(name));
  const long = { id: "ses_long", directory: directories[1], texts: textsOf("the long chat", 450) };
  const file = home.write("long.json", exportOf(generation, long));
  const command = generation === 1 ? ["import"] : ["session", "import", "--standalone"];
  assert.equal((await host.launch([...command, file], { cwd: long.directory }).exited).code, 0);

  home.write(".config/opencode/commands/ship.md", "Run all of the tests, then ship this branch to $1");
  const [server, wanted] = [await host.serve(), new Map()];
  for (let n = 0; n < SHORT_CHATS; n++) {
    const [directory, text] = [directories[n % 3], `Short chat ${n}.`];
    if (generation === 1) {
      const { id } = await server.chat(directory);
      const path = `/session/${id}/message?${new URLSearchParams({ directory })}`;
      await server.call("POST", path, { noReply: true, parts: [{ type: "text", text }] });
      wanted.set(id, [text]);
    } else {
      const chat = { id: `ses_short${n}`, directory, texts: [text], start: START + n * DAY };
      await server.call("POST", "/api/experimental/session/import", {
        ...exportOf(2, chat),
        location: { directory },
      });
      wanted.set(chat.id, [text]);
    }
  }

  const lived = await server.chat();
  await lived.attach("Read this.", home.write("shop/notes.txt", "What the file says."));
  await lived.command("ship", "prod");
  await lived.compact();
  await lived.say("After the compaction.", "Still here.");
  const fork = await lived.fork();
  await fork.say("In the fork.", "Forked.");
  wanted.set(lived.id, ["Read this.", "Done.", "Done.", "After the compaction.", "Still here."]);
  wanted.set(fork.id, ["In the fork.", "Forked."]);
  await server.stop();
  rmSync(directories[2], { recursive: true });
  return { long, wanted, lived, fork };
}

function install({ generation, home }) {
  const config = JSON.parse(readFileSync(join(home.path, ".config/opencode/opencode.json"), "utf8"));
  home.write(".config/opencode/opencode.json", {
    ...config,
    [generation === 1 ? "plugin" : "plugins"]: [CHECKOUT],
  });
  if (generation === 1) home.write(".config/opencode/tui.json", { plugin: [CHECKOUT] });
}

for (const generation of GENERATIONS) {
  test(
    `OpenCode ${generation}.x imports all of its history once, through a cancel and a kill`,
    NEEDS_TMUX,
    async (t) => {
      const open = terminalsFor(t);
      const honcho = await startHoncho();
      t.after(() => honcho.stop());
      // With this much history, a start would offer the embedding model.
      const config = configFor(honcho, { embeddingModel: "off" });
      const host = await openHost(t, generation, { honcho: config, plugins: [] });
      const { long, wanted, lived, fork } = await seed(host);
      const total = long.texts.length + [...wanted.values()].flat().length;
      install(host);

      const pidFile = join(host.home.path, "pid");
      let terminal;
      async function start() {
        const { argv, ...rest } = host.tui();
        terminal = await open({ ...rest, argv: ["sh", "-c", 'echo $$ > "$0"; exec "$@"', pidFile, ...argv] });
        await terminal.waitFor("honcho ann");
      }
      async function preview(shown) {
        await terminal.command("/honcho:import");
        await dismiss(shown);
      }
      async function dismiss(shown) {
        await terminal.waitFor(shown);
        await terminal.press("Enter");
      }
      async function confirm() {
        await dismiss("Show the preview again");
        await dismiss("Yes");
      }

      await start();
      await preview(
        new RegExp(
          `Chats +${wanted.size + 1} new[\\s\\S]+Messages +${total} new, 0 already there, 7 excluded`,
        ),
      );
      await terminal.choose("Narrow to this project");
      await dismiss(/Messages +76 new/);
      await terminal.choose("Widen to all projects");
      await dismiss(`${total} new`);
      assert.deepEqual([honcho.messages(), marks(host.home)], [[], {}]);

      const slow = honcho.fault({ on: ADD_MESSAGES, delay: 2_500 });
      await confirm();
      await terminal.waitFor(new RegExp(`of ${total} messages, \\d+ a second, .+ left`));
      await terminal.press("Escape");
      await dismiss("Import cancelled");

      await preview(/Messages +\d+ new, [1-9]\d* already there/);
      const requested = honcho.requestsTo(ADD_MESSAGES).length;
      await confirm();
      await until(() => honcho.requestsTo(ADD_MESSAGES).length > requested);
      // The terminal's own process group, which on 2.x has the private server too.
      process.kill(-Number(readFileSync(pidFile, "utf8")), "SIGKILL");
      assert.ok(honcho.messages().length < total);
      slow();

      await start();
      await preview("Import preview");
      await confirm();
      await dismiss("Import finished");
      assert.deepEqual(held(honcho, long), expected(long));
      for (const [id, texts] of wanted)
        assert.deepEqual(
          held(honcho, { id }).map(([, text]) => text),
          texts,
        );
      assert.equal(honcho.messages().length, total);
      assert.equal(Object.keys(marks(host.home)).length, wanted.size + 1);
      assert.ok(contents(honcho.workspace().session(SESSION).messages).includes("In the fork."));

      await terminal.send("A live turn.");
      await until(() => honcho.messages().length === total + 2);
      const sent = honcho.requestsTo(ADD_MESSAGES).length;
      await preview(`0 new, ${total + 2} already there`);
      await confirm();
      await dismiss(/Sent +0 messages/);
      assert.equal(honcho.requestsTo(ADD_MESSAGES).length, sent);

      // The host's own exports of the same chats, into another workspace.
      for (const { id } of [lived, fork]) {
        const command = generation === 1 ? ["export", id] : ["session", "export", "--standalone", id];
        host.home.write(`exports/${id}.json`, (await host.launch(command).exited).stdout);
      }
      const env = { ...host.env, HONCHO_WORKSPACE: "files" };
      await promisify(execFile)(process.execPath, [BIN, "import", "exports", "--yes"], {
        env,
        cwd: host.home.path,
      });
      assert.deepEqual(
        contents(honcho.messages("files")),
        [lived, fork].flatMap(({ id }) => wanted.get(id)),
      );
    },
  );
}
