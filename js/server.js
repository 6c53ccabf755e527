// The server entry. OpenCode 1.x calls `server`, and 2.x calls `setup`.

import { hooksForV1 } from "./server/v1.js";
import { setUpV2 } from "./server/v2.js";

export default { id: "opencode-honcho-native", server: hooksForV1, setup: setUpV2 };
