// Generated from src/binding by "npm run build:native". Do not edit.

/** The version that this addon was built as, which the loader checks. */
export declare function version(): string
