// What recall gives on the coding set.

import { measureQuality } from "../../__test__/support/quality.js";
import { MODEL } from "../support/model.js";

export async function quality(report) {
  for (const [way, model, least, most] of [
    ["by words", "off", 56, 28],
    ["with the model", MODEL, 72, 18],
  ]) {
    const cleanUps = [];
    const { given, wrong, staleOnly } = await measureQuality({ after: (one) => cleanUps.push(one) }, model);
    for (const cleanUp of cleanUps) await cleanUp();
    report(
      `Recall on the coding set, ${way}`,
      `${given.toFixed(0)}% given, ${wrong.toFixed(0)}% false, ${staleOnly} stale`,
      given >= least && wrong <= most && staleOnly <= 2,
    );
  }
}
