// The parts of OpenCode 1.x's plugin interface that the adapter uses.

export interface Input {
  directory: string;
  worktree: string;
  client: {
    app: { agents(): Promise<{ data?: Agent[] }> };
    session: {
      list(request: { query: { scope: string; limit: number } }): Promise<{ data?: Session[] }>;
      get(request: { path: { id: string } }): Promise<{ data?: Session }>;
      messages(request: { path: { id: string } }): Promise<{ data?: Message[] }>;
    };
    tui: { showToast(request: { body: object }): Promise<unknown> };
  };
}

export interface Rule {
  permission: string;
  pattern: string;
  action: "allow" | "ask" | "deny";
}

export interface Agent {
  name: string;
  prompt?: string;
  permission: Rule[];
}

export interface Session {
  id: string;
  title: string;
  parentID?: string;
  permission?: Rule[];
  /** Where an undo begins. */
  revert?: { messageID: string };
  time: { created: number; updated: number };
}

export interface Info {
  id: string;
  sessionID: string;
  role: "user" | "assistant";
  agent?: string;
  /** `true` on a compaction's summary; an object of diffs on a user message. */
  summary?: boolean | object;
  finish?: string;
  error?: object;
  time: { created: number; completed?: number };
}

export interface Part {
  id: string;
  sessionID: string;
  messageID: string;
  type: string;
  text?: string;
  tool?: string;
  synthetic?: boolean;
  ignored?: boolean;
  time?: { end?: number };
}

export interface Message {
  info: Info;
  parts: Part[];
}

/** Each type of event has only some of these properties. */
export interface Event {
  type: string;
  properties: { sessionID: string; messageID: string; info: Info & Session; part: Part };
}

interface Permissions {
  permission?: string | Record<string, unknown>;
}

export interface Config extends Permissions {
  agent?: Record<string, Permissions & { prompt?: string }>;
}

interface ToolCall {
  sessionID: string;
  abort: AbortSignal;
  ask(request: { permission: string; patterns: string[]; always: string[]; metadata: object }): Promise<void>;
}

type Hook<In, Out> = (input: In, output: Out) => Promise<void>;

export interface Hooks {
  config(config: Config): Promise<void>;
  event(input: { event: Event }): Promise<unknown> | undefined;
  dispose(): Promise<void>;
  tool: Record<
    string,
    { description: string; args: object; execute(args: unknown, call: ToolCall): Promise<string> }
  >;
  "tool.definition": Hook<{ toolID: string }, { jsonSchema?: object }>;
  "command.execute.before": Hook<{ sessionID: string; command: string; arguments: string }, unknown>;
  "chat.message": Hook<{ sessionID: string }, { message: Info; parts: Part[] }>;
  "experimental.chat.system.transform": Hook<
    { sessionID?: string; model: { id: string; providerID: string } },
    { system: string[] }
  >;
  "experimental.chat.messages.transform": Hook<unknown, { messages: Message[] }>;
  "experimental.session.compacting": Hook<{ sessionID: string }, { context: string[]; prompt?: string }>;
  "tool.execute.after": Hook<
    { tool: string; sessionID: string; callID: string; args: unknown },
    { output?: unknown; metadata?: { exit?: number | null } } | undefined
  >;
  "shell.env": Hook<unknown, { env: Record<string, string> }>;
}
