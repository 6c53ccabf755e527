// A long-lived `opencode serve`, driven over the host's own API, with one interface for both generations.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { pathToFileURL } from "node:url";
import { until } from "./wait.js";

const MODEL = { providerID: "mock", modelID: "m" };

/** @param call `(method, path, body)` */
function apiOfV1(call, directory) {
  const send = (method, path, body) => call(method, `${path}?${new URLSearchParams({ directory })}`, body);
  return {
    create: async () => (await send("POST", "/session", {})).id,
    fork: async (id) => (await send("POST", `/session/${id}/fork`, {})).id,
    prompt(id, text, files) {
      const attached = files.map((url) => ({ type: "file", mime: "text/plain", url }));
      return send("POST", `/session/${id}/message`, { parts: [{ type: "text", text }, ...attached] });
    },
    command: (id, command, text) => send("POST", `/session/${id}/command`, { command, arguments: text }),
    skill: (id, command, text) => send("POST", `/session/${id}/command`, { command, arguments: text }),
    compact: (id) => send("POST", `/session/${id}/summarize`, MODEL),
    interrupt: (id) => send("POST", `/session/${id}/abort`),
    undo: (id, history) =>
      send("POST", `/session/${id}/revert`, {
        messageID: history.findLast(({ info }) => info.role === "user").info.id,
      }),
    redo: (id) => send("POST", `/session/${id}/unrevert`),
    remove: (id) => send("DELETE", `/session/${id}`),
    history: (id) => send("GET", `/session/${id}/message`),
    questions: async (id) => (await send("GET", "/permission")).filter(({ sessionID }) => sessionID === id),
    answer: (_, question, reply) => send("POST", `/permission/${question}/reply`, { reply }),
  };
}

function apiOfV2(call, directory) {
  const send = async (method, path, body) => (await call(method, `/api/session${path}`, body))?.data;
  async function sendAndWait(id, action, body) {
    await send("POST", `/${id}/${action}`, body);
    await call("POST", `/api/experimental/session/${id}/wait`);
  }
  return {
    create: async () => (await send("POST", "", { location: { directory } })).id,
    fork: async (id) => (await send("POST", `/${id}/fork`, {})).id,
    prompt: (id, text, files) => sendAndWait(id, "prompt", { text, files: files.map((uri) => ({ uri })) }),
    command: (id, name, text) => sendAndWait(id, "command", { name, text }),
    skill: (id, name, text) =>
      sendAndWait(id, "prompt", { text: `/${name} ${text}`, skills: [{ id: name }] }),
    compact: (id) => sendAndWait(id, "compact", {}),
    interrupt: (id) => send("POST", `/${id}/interrupt`),
    undo: (id, history) =>
      send("POST", `/${id}/revert/stage`, { messageID: history.findLast(({ type }) => type === "user").id }),
    redo: (id) => send("DELETE", `/${id}/revert`),
    remove: (id) => send("DELETE", `/${id}`),
    history: (id) => send("GET", `/${id}/message?order=asc&limit=200`),
    questions: (id) => send("GET", `/${id}/permission`),
    answer: (id, question, decision) => send("POST", `/${id}/permission/${question}/reply`, { decision }),
  };
}

export async function serve({ generation, launch, home, model }) {
  const password = randomUUID();
  const authorization = `Basic ${btoa(`opencode:${password}`)}`;
  let running;
  let url;

  async function start() {
    const args = ["serve", "--hostname", "127.0.0.1", "--port", String(await freePort())];
    running = launch(args, { cwd: home.path, env: { OPENCODE_SERVER_PASSWORD: password } });
    url = await until(() => /listening on (\S+)\s/.exec(running.output.stdout)?.[1], "OpenCode to listen");
  }

  async function stop() {
    running.child.kill();
    await running.exited;
  }

  async function call(method, path, body) {
    const headers = { authorization, "content-type": "application/json" };
    const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  /** Gives the model requests that `work` caused, without the one for a title. */
  async function requestsOf(work) {
    const before = model.requests.length;
    await work();
    return model.requests.slice(before).filter(({ kind }) => kind !== "title");
  }

  const chatOf = (api, id) => ({
    id,
    /** One turn, which the model answers with `steps`. Gives its model requests, as the next four do. */
    say(text, ...steps) {
      if (steps.length > 0) model.script(text, ...steps);
      return requestsOf(() => api.prompt(id, text, []));
    },
    attach: (text, file) => requestsOf(() => api.prompt(id, text, [pathToFileURL(file).href])),
    command: (name, text) => requestsOf(() => api.command(id, name, text)),
    skill: (name, text) => requestsOf(() => api.skill(id, name, text)),
    compact: () => requestsOf(() => api.compact(id)),
    fork: async () => chatOf(api, await api.fork(id)),
    interrupt: () => api.interrupt(id),
    /** Takes back the last prompt. */
    undo: async () => api.undo(id, await api.history(id)),
    redo: () => api.redo(id),
    remove: () => api.remove(id),
    history: () => api.history(id),
    /** Waits for the host's permission prompt. `answer` takes "once", "always" or "reject". */
    async question() {
      const question = await until(async () => (await api.questions(id))[0], "a permission prompt");
      return { text: JSON.stringify(question), answer: (reply) => api.answer(id, question.id, reply) };
    },
  });

  await start();
  return {
    call,
    stop,
    output: () => running.output,
    async chat(directory = home.project()) {
      const api = (generation === 1 ? apiOfV1 : apiOfV2)(call, directory);
      return chatOf(api, await api.create());
    },
    /** Chats carry on afterwards. */
    async restart() {
      await stop();
      await start();
    },
  };
}

/** Asked for port 0, OpenCode tries its usual port first. */
export async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
