// The tools and the skill, as the model meets them.

import assert from "node:assert/strict";
import { until } from "../support/wait.js";
import { callTool, connect, onBothHosts } from "./both.js";

onBothHosts("tools", async (t, generation) => {
  const { honcho, host } = await connect(t, generation);
  const chat = await (await host.serve()).chat();
  const [first] = await chat.say("Hello there");

  await t.test("the model is offered the skill on the very first turn", () => {
    assert.match(JSON.stringify(first.body), /<name>honcho-memory<\/name>/);
  });

  await t.test("optional arguments are offered as optional", () => {
    const required = (name) =>
      first.body.tools.find((tool) => tool.function.name === name).function.parameters.required ?? [];
    assert.deepEqual(required("honcho_create_conclusion"), ["content"]);
    assert.deepEqual(required("honcho_setup"), []);
  });

  await t.test("every tool answers, with only its required arguments", async () => {
    const called = [];
    async function call(name, args) {
      called.push(name);
      const result = await callTool(chat, name, args);
      assert.equal(result.ok, true, JSON.stringify(result));
      return JSON.stringify(result);
    }
    const content = "ann indents with tabs";
    await call("honcho_create_conclusion", { content });
    const { id } = await until(async () =>
      (await honcho.conclusions()).find((one) => one.content === content),
    );
    assert.ok((await call("honcho_search", { query: "tabs" })).includes(content));
    assert.match(await call("honcho_chat", { query: "How does ann indent?" }), /"response":"./);
    assert.match(await call("honcho_profile"), /tabs/);
    await call("honcho_forget", { id });
    await until(async () => (await honcho.conclusions()).every((one) => one.id !== id), "the deletion");
    assert.ok((await call("honcho_status")).includes(honcho.workspace));
    const set = call("honcho_set_config", { field: "maxConclusions", value: "7" });
    await (await chat.question()).answer("once");
    await set;
    assert.match(await call("honcho_get_config"), /"maxConclusions":"?7/);
    assert.match(await call("honcho_setup"), /Honcho answered/);

    assert.deepEqual(called.sort(), first.tools.filter((name) => name.startsWith("honcho_")).sort());
    if (honcho.key) assert.ok(!host.model.requests.at(-1).text.includes(honcho.key));
  });

  await t.test("blank optional arguments count as left out", async () => {
    const blanks = { max_items: 0, scope: "", since: "", until: "", around: "" };
    assert.equal((await callTool(chat, "honcho_search", { query: "tabs", ...blanks })).ok, true);
    const fact = { content: "ann likes tea", scope: "", replaces: "", pin: false, files: [] };
    assert.equal((await callTool(chat, "honcho_create_conclusion", fact)).scope, "user");
  });

  await t.test("a bad argument is named, and the turn goes on", async () => {
    const requests = await chat.say(
      "Search badly",
      { tool: "honcho_search", args: { query: "x", max_items: 101 } },
      "Oh.",
    );
    assert.match(requests[1].results[0], /max_items/);
  });
});
