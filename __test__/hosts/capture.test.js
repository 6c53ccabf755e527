// What is stored, and as whose.

import assert from "node:assert/strict";
import { until } from "../support/wait.js";
import { callTool, connect, lines, onBothHosts } from "./both.js";

onBothHosts("capture", async (t, generation) => {
  const fromSettings = { ship: { template: "Write the release notes for version $ARGUMENTS of the shop." } };
  const config = { [generation === 1 ? "command" : "commands"]: fromSettings };
  const { honcho, host, sent, configure } = await connect(t, generation, { config });
  host.home.write(
    ".config/opencode/commands/tidy.md",
    "---\ndescription: Tidy\n---\nTidy up $ARGUMENTS in the house style, given !`echo this output`\n",
  );
  host.home.write(
    ".config/opencode/skills/brew/SKILL.md",
    "---\nname: brew\ndescription: Brew a drink\n---\nWarm the pot first.\n",
  );
  const server = await host.serve();
  const shell = (command) => ({ tool: host.shell, args: { command } });

  await t.test("two directories on one server are kept apart", async () => {
    const [shop, blog] = [await server.chat(), await server.chat(host.home.project("blog"))];
    await Promise.all([shop.say("Fix the basket", "Basket fixed."), blog.say("Fix the feed", "Feed fixed.")]);
    await Promise.all([shop.say("yes", "Fine."), blog.say("yes", "Fine.")]);
    await sent(shop, "Fine.");
    await sent(blog, "Fine.");
    const messages = await honcho.messages();
    const of = (name) => lines(messages.filter(({ session_id }) => session_id.includes(name)));
    const end = ["ann: yes", "opencode: Fine."];
    assert.deepEqual(of("shop"), ["ann: Fix the basket", "opencode: Basket fixed.", ...end]);
    assert.deepEqual(of("blog"), ["ann: Fix the feed", "opencode: Feed fixed.", ...end]);
    assert.equal(messages.length, 8);
  });

  await t.test("a subagent's report is the agent's, and its prompt is not stored", async () => {
    const chat = await server.chat();
    host.model.script("Count the pelicans", "Seven pelicans.");
    await chat.say("Ask a helper", host.delegate("Bird survey", "Count the pelicans"), "It has counted.");
    assert.equal(host.model.turns("Count the pelicans").length, 1);
    const [prompt, note, ...rest] = lines(await sent(chat, "It has counted."));
    assert.deepEqual(
      [prompt, ...rest],
      ["ann: Ask a helper", "opencode: Seven pelicans.", "opencode: It has counted."],
    );
    assert.match(note, /^opencode: .*Bird survey/);
    assert.doesNotMatch(lines(await honcho.messages()).join(), /Count the pelicans/);
  });

  await t.test("a failed command is recorded as failed, without its output", async () => {
    const chat = await server.chat();
    await chat.say("Remove it", shell("rmdir missing"), "It is not there.");
    assert.equal(
      lines(await sent(chat, "It is not there."))[1],
      "opencode: [Tool] Ran: rmdir missing (failed)",
    );
  });

  await t.test("commands, skills and attached files leave only what was typed", async () => {
    const chat = await server.chat();
    assert.match((await chat.command("tidy", "the cart"))[0].prompt, /house style, given this output/);
    assert.match((await chat.command("ship", "4.2"))[0].prompt, /release notes/);
    assert.match((await chat.command("init", ""))[0].prompt, /AGENTS\.md/);
    assert.match((await chat.command("review", ""))[0].prompt, /code reviewer/);
    assert.match((await chat.skill("brew", "tea"))[0].prompt, /Warm the pot/);
    const file = host.home.write("shop/notes.txt", "Inside the file");
    assert.match((await chat.attach("Read this", file))[0].text, /Inside the file/);
    await chat.say("That is all", "Goodbye.");
    const typed = (await sent(chat, "Goodbye.")).filter(({ peer_id }) => peer_id === "ann");
    assert.deepEqual(
      typed.map(({ content }) => content),
      ["/tidy the cart", "/ship 4.2", "/init", "/review", "/brew tea", "Read this", "That is all"],
    );
  });

  await t.test("a fork's history is not stored again", async () => {
    const chat = await server.chat();
    await chat.say("Plan the move", "Planned.");
    const fork = await chat.fork();
    const [request] = await fork.say("Try another way", "Tried.");
    assert.match(request.text, /Planned\./);
    assert.deepEqual(lines(await sent(fork, "Tried.")), ["ann: Try another way", "opencode: Tried."]);
    assert.deepEqual(lines(await sent(chat, "Planned.")), ["ann: Plan the move", "opencode: Planned."]);
  });

  await t.test("an interrupted turn keeps what it had said, once", async () => {
    const chat = await server.chat();
    const turn = chat.say("Tell a long story", { ...shell("pwd"), text: "Here goes." }, { hang: true });
    await until(() => host.model.turns("Tell a long story").length === 2);
    await chat.interrupt();
    await turn;
    await chat.say("Never mind", "Stopped.");
    assert.deepEqual(lines(await sent(chat, "Stopped.")), [
      "ann: Tell a long story",
      "opencode: Here goes.",
      "ann: Never mind",
      "opencode: Stopped.",
    ]);
  });

  await t.test("shells get the URL, workspace and peer, and the key only when allowed", async () => {
    const chat = await server.chat();
    const print = shell('echo "[$HONCHO_URL $HONCHO_WORKSPACE_ID $HONCHO_PEER_ID $HONCHO_API_KEY]"');
    const printed = async (prompt) => (await chat.say(prompt, print, "Shown."))[1].results[0].trim();
    assert.equal(await printed("Show them"), `[${honcho.url} ${honcho.workspace} ann ]`);
    configure({ shellApiKey: true });
    assert.equal(await printed("Once more"), `[${honcho.url} ${honcho.workspace} ann ${honcho.key ?? ""}]`);
  });

  await t.test("a deleted chat is no longer remembered, and its conclusions are", async () => {
    host.home.configure({ peerName: "bea" });
    const directory = host.home.project("aviary");
    const chat = await server.chat(directory);
    await chat.say("The parrot is named Quill");
    await callTool(chat, "honcho_create_conclusion", { content: "The parrot eats millet" });
    const other = await server.chat(directory);
    assert.match((await other.say("Tell me of the parrot"))[0].text, /Quill/);
    await chat.remove();
    await until(async () => !(await other.say("ok"))[0].text.includes("Quill"), "the other chat to lose it");
    await until(() => !host.home.storedBytes().includes("Quill"), "the text to leave the store");
    const [{ text: after }] = await (await server.chat(directory)).say("Tell me of the parrot");
    assert.doesNotMatch(after, /Quill/);
    assert.match(after, /millet/);
  });
});
