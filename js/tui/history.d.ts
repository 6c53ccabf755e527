// OpenCode's history, in the form of its exports. The engine reads both generations' forms.

import type { MessageV1, MessageV2 } from "../chat-history-types.js";

export interface Head {
  id: string;
  projectID?: string;
}

export interface History {
  /** Every project's chats, without those of subagents. */
  chats(signal: AbortSignal): Promise<Head[]>;
  /** Oldest first, and then its subagents'. */
  messages(chat: Head, signal: AbortSignal): Promise<object[]>;
  /** The slash commands' templates, which 1.x alone tells. Those that plugins add are in no file. */
  templates?(signal: AbortSignal): Promise<string[]>;
}

type CallV1<Input, Data> = (
  input: Input,
  options: { throwOnError: true; signal: AbortSignal },
) => Promise<{ data: Data; response: Response }>;

export interface ClientV1 {
  command: { list: CallV1<object, { template: unknown }[]> };
  experimental: { session: { list: CallV1<object, Head[]> } };
  session: {
    messages: CallV1<object, MessageV1[]>;
  };
}

export type ListV2<Item> = (
  input: object,
  options: { signal: AbortSignal },
) => Promise<{ data: Item[]; cursor: { next?: string | null } }>;

export interface ClientV2 {
  session: { list: ListV2<Head> };
  message: { list: ListV2<MessageV2> };
  project: {
    list(input: object, options: { signal: AbortSignal }): Promise<{ id: string; canonical: string }[]>;
  };
}
