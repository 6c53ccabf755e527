// The parts of OpenCode 1.x's plugin interface that the adapter uses.

export interface Input {
  directory: string;
  worktree: string;
  client: {
    session: {
      get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }>;
      messages(request: { path: { id: string } }): Promise<{ data?: Message[] }>;
    };
    tui: { showToast(request: { body: object }): Promise<unknown> };
  };
}

export interface Info {
  id: string;
  sessionID: string;
  role: "user" | "assistant";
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
  properties: { sessionID: string; info: Info; part: Part };
}

interface Permissions {
  permission?: string | Record<string, unknown>;
}

export interface Config extends Permissions {
  agent?: Record<string, Permissions>;
}

interface ToolCall {
  sessionID: string;
  abort: AbortSignal;
  ask(request: { permission: string; patterns: string[]; always: string[]; metadata: object }): Promise<void>;
}

type Hook<In, Out> = (input: In, output: Out) => Promise<void>;

export interface Hooks {
  config(config: Config): Promise<void>;
  event(input: { event: Event }): Promise<void> | undefined;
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
    { metadata?: { exit?: number | null } } | undefined
  >;
  "shell.env": Hook<unknown, { env: Record<string, string> }>;
}
