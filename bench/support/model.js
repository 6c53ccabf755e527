import { modelFolder } from "../../scripts/lib/model.js";

/** Found at the start, because the rows move this process to temporary homes. */
export const MODEL = modelFolder();
