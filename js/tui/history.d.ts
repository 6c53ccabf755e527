// OpenCode's history, in the form of its exports. The engine reads both generations' forms.

export interface Head {
  id: string;
  projectID?: string;
}

export interface History {
  /** Every project's chats, without those of subagents. */
  chats(signal: AbortSignal): Promise<Head[]>;
  /** Oldest first, without tool calls and attachments. */
  messages(chat: Head, signal: AbortSignal): Promise<object[]>;
  /** The slash commands' templates, which 1.x alone tells. Those that plugins add are in no file. */
  templates?(signal: AbortSignal): Promise<string[]>;
}

interface Part {
  type: string;
  text?: string;
  synthetic?: boolean;
  ignored?: boolean;
}

interface Info {
  id: string;
  time: object;
}

type CallV1<Input, Data> = (
  input: Input,
  options: { throwOnError: true; signal: AbortSignal },
) => Promise<{ data: Data; response: Response }>;

export interface ClientV1 {
  command: { list: CallV1<object, { template: unknown }[]> };
  experimental: { session: { list: CallV1<object, Head[]> } };
  session: {
    messages: CallV1<
      object,
      { info: Info & { role: string; parentID?: string; summary?: unknown }; parts: Part[] }[]
    >;
  };
}

export type ListV2<Item> = (
  input: object,
  options: { signal: AbortSignal },
) => Promise<{ data: Item[]; cursor: { next?: string | null } }>;

export interface ClientV2 {
  session: { list: ListV2<Head> };
  message: { list: ListV2<Info & { type: string; text?: string; content?: Part[]; previous?: unknown }> };
  project: {
    list(input: object, options: { signal: AbortSignal }): Promise<{ id: string; canonical: string }[]>;
  };
}
