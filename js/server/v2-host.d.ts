// The parts of OpenCode 2.x's server plugin interface that the adapter uses.

import type { MessageV2 } from "../chat-history-types.js";

export interface Part {
  type: string;
  text?: string;
  /** The tool's name, on a call and on its result. */
  name?: string;
  input?: unknown;
  result?: { value?: unknown };
}

export interface Message {
  id?: string;
  role: string;
  content: Part[];
}

interface ModelRequest {
  sessionID: string;
  model: { id: string; providerID: string };
  system: Part[];
  messages: Message[];
  /** What this agent is offered, by name. */
  tools?: Record<string, unknown>;
}

/** Each type of event has only some of this data. */
export interface Event {
  type: string;
  location?: { directory: string };
  data: {
    sessionID: string;
    assistantMessageID: string;
    ordinal: number;
    text: string;
    parentID: string;
    revert: { messageID: string };
    to: string;
    inboxID: string;
    item: { type: string; payload: { text: string } };
  };
}

interface SessionPayloads {
  prompt: { sessionID: string; messageID: string; prompt: { text: string } };
  context: ModelRequest;
  compaction: ModelRequest;
  generate: ModelRequest;
}

interface ToolPayloads {
  "execute.after": {
    tool: string;
    sessionID: string;
    id: string;
    input: unknown;
    status: "completed" | "error";
    result?: { output?: { exit?: number }; content?: string | { text?: string }[] };
    error?: { message?: string };
  };
}

type Handlers<Payloads> = { [Name in keyof Payloads]: (payload: Payloads[Name]) => unknown };
export type SessionHooks = Handlers<SessionPayloads>;
export type ToolHooks = Handlers<ToolPayloads>;

interface Hooks<Payloads> {
  hook<Name extends keyof Payloads>(name: Name, run: Handlers<Payloads>[Name]): Promise<unknown>;
}

interface Tool {
  name: string;
  description: string;
  input: object;
  options: { codemode: boolean };
  execute(
    args: unknown,
    call: { sessionID: string; agent: string; messageID: string; id: string; signal: AbortSignal },
  ): Promise<{ content: string }>;
}

export interface Context {
  app: { version: string };
  options?: Record<string, unknown>;
  location: { directory: string; project: { directory: string } };
  event: { subscribe(options: { signal: AbortSignal; types: string[] }): AsyncIterable<Event> };
  session: Hooks<SessionPayloads> & {
    get(request: {
      sessionID: string;
    }): Promise<{ parentID?: string; fork?: { sessionID: string }; revert?: { messageID: string } }>;
    context(request: { sessionID: string }): Promise<MessageV2[]>;
  };
  tool: Hooks<ToolPayloads> & {
    transform(edit: (editor: { add(tool: Tool): void }) => void): Promise<unknown>;
    reload(): Promise<void>;
    list(): Promise<{ id: string; execute(args: object, call: object): Promise<unknown> }[]>;
  };
  rpc: {
    register(
      definition: object,
      handlers: Record<string, (input: object) => Promise<object>>,
    ): Promise<{ events: { emit(name: string, data: object): Promise<void> } }>;
  };
  shell: Hooks<{ "create.before": { command: string; env: Record<string, string> } }>;
  permission: Hooks<{ evaluate: { action: string; effect: string } }> & {
    assert(request: object): Promise<void>;
  };
}
