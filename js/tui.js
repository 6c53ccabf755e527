// The TUI entry. OpenCode 1.x calls `tui`, and 2.x calls `setup`.

import { startV1 } from "./tui/v1.js";
import { startV2 } from "./tui/v2.js";

export default { id: "opencode-honcho-native", tui: startV1, setup: startV2 };
