// OpenCode 1.x's plugin interface: its published types, and where the real host differs from them.

import type { PluginInput, Hooks as Published, ToolContext } from "@opencode-ai/plugin";
import type * as Sdk from "@opencode-ai/sdk/v2";

/** The plugin package still describes these as an older version had them. */
export type { Agent, Config, PermissionRule as Rule, Session } from "@opencode-ai/sdk/v2";

declare global {
  /** The plugin package expects a browser's types. */
  type HeadersInit = ConstructorParameters<typeof Headers>[0];
}

/** Whatever any member of a union has, as the adapter reads it. */
type AnyOf<Union> = Pick<Union, keyof Union> & {
  [Key in Union extends unknown ? keyof Union : never]?: Union extends { [_ in Key]?: infer Value }
    ? Value
    : never;
};

export type Info = AnyOf<Sdk.Message> & { time: { created: number; completed?: number } };
export type Part = AnyOf<Sdk.Part> & { time?: { end?: number } };

export interface Message {
  info: Info;
  parts: Part[];
}

/** Each type of event has only some of these properties. */
export interface Event {
  type: Sdk.Event["type"];
  properties: { sessionID: string; messageID: string; info: Info & Sdk.Session; part: Part };
}

type Reply<Data> = Promise<{ data?: Data }>;

export interface Input extends Pick<PluginInput, "directory" | "worktree"> {
  client: Pick<PluginInput["client"], "tui"> & {
    app: { agents(): Reply<Sdk.Agent[]> };
    session: {
      list(request: { query: { scope: string; limit: number } }): Reply<Sdk.Session[]>;
      get(request: { path: { id: string } }): Reply<Sdk.Session>;
      messages(request: { path: { id: string } }): Reply<Message[]>;
    };
  };
}

type Hook<In, Out> = (input: In, output: Out) => Promise<void>;
type Differing = "config" | "event" | "tool" | "tool.definition" | "chat.message";

export interface Hooks extends Omit<Published, Differing | "experimental.chat.messages.transform"> {
  config(config: Sdk.Config): Promise<void>;
  event(input: { event: Event }): Promise<unknown> | undefined;
  /** The arguments may be plain JSON Schema. */
  tool: Record<
    string,
    { description: string; args: object; execute(args: unknown, call: ToolContext): Promise<string> }
  >;
  "tool.definition": Hook<{ toolID: string }, { jsonSchema?: object }>;
  "chat.message": Hook<{ sessionID: string }, { message: Info; parts: Part[] }>;
  "experimental.chat.messages.transform": Hook<unknown, { messages: Message[] }>;
}
