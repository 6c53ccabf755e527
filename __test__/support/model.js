// A scripted chat-completions server on loopback.
//
// `model.script(prompt, ...steps)` answers any turn whose prompt contains `prompt`, one step a request.
// A step is text, `{ tool, args, text? }`, `{ text, hang: true }` (a stream that never ends), or a
// function of the request that gives one of those. `tokens` in a step is the size that it reports
// for the request. Everything else is answered with "Done."

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const textOf = ({ content }) =>
  Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : (content ?? "");

function describe(body) {
  const { messages } = body;
  const at = messages.findLastIndex(({ role }) => role === "user");
  const system = messages.filter(({ role }) => role === "system").map(textOf);
  const prompt = textOf(messages[at]);
  const kind =
    /title generator/i.test(system.join()) || prompt.endsWith("Reply with only the title.")
      ? "title"
      : !body.tools?.length ||
          /^(?!<conversation-checkpoint>)[\s\S]*summar(y|ise|ize)[\s\S]*(<template>|## )/i.test(prompt)
        ? "compaction"
        : "turn";
  return {
    kind,
    body,
    messages,
    /** The text of each system message. */
    system,
    /** The last user message, with any recall that follows it. */
    prompt,
    step: messages.slice(at).filter(({ role }) => role === "assistant").length,
    tools: (body.tools ?? []).map((tool) => tool.function.name),
    /** The results of this turn's tool calls. */
    results: messages
      .slice(at)
      .filter(({ role }) => role === "tool")
      .map(textOf),
    text: JSON.stringify(messages),
  };
}

export async function startModel() {
  const requests = [];
  const scripts = [];
  let calls = 0;

  async function stepFor(request) {
    if (request.kind === "title") return "A chat";
    if (request.kind === "compaction") return model.summary ?? "## Objective\nCarry on.";
    const typed = request.prompt.split("<honcho-memory>")[0];
    const step = scripts.findLast(({ prompt }) => typed.includes(prompt))?.steps[request.step] ?? "Done.";
    return typeof step === "function" ? step(request) : step;
  }

  const server = createServer(async (req, res) => {
    const request = describe(await json(req));
    requests.push(request);
    const step = await stepFor(request);
    const { text, tool, args = {}, hang, tokens = 10 } = typeof step === "string" ? { text: step } : step;
    const send = (delta, finish_reason = null, usage = undefined) => {
      const choices = [{ index: 0, delta, finish_reason }];
      res.write(
        `data: ${JSON.stringify({ id: "c", object: "chat.completion.chunk", created: 1, model: "m", choices, usage })}\n\n`,
      );
    };
    res.writeHead(200, { "content-type": "text/event-stream" });
    send({ role: "assistant" });
    for (const content of text?.match(/[\s\S]{1,16}/gu) ?? []) send({ content });
    if (hang) return;
    if (tool) {
      const call = { name: tool, arguments: JSON.stringify(args) };
      send({ tool_calls: [{ index: 0, id: `call_${++calls}`, type: "function", function: call }] });
    }
    send({}, tool ? "tool_calls" : "stop", {
      prompt_tokens: tokens,
      completion_tokens: 5,
      total_tokens: tokens + 5,
    });
    res.end("data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const model = {
    /** Set it to answer compaction with other text. */
    summary: undefined,
    url: `http://127.0.0.1:${server.address().port}/v1`,
    requests,
    script: (prompt, ...steps) => void scripts.push({ prompt, steps }),
    /** The requests of turns, or of those whose typed prompt contains `prompt`. */
    turns: (prompt = "") =>
      requests.filter(
        (one) => one.kind === "turn" && one.prompt.split("<honcho-memory>")[0].includes(prompt),
      ),
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
  return model;
}
