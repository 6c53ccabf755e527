//! `import --from honcho`.

use serde_json::json;

use super::import::{DRY_RUN, exit, progress_bar, show};
use super::{Invocation, Result};
use crate::import::carried::pull::Pull;
use crate::import::selection::Selection;
use crate::view::carried;
use crate::view::report::Row;

pub async fn run(invocation: &Invocation, selection: &Selection, is_dry: bool) -> Result {
    let (pull, bar) = (Pull::new(invocation.memory()?.context, selection, is_dry)?, progress_bar());
    let outcome = pull
        .everything(|done, total| show(&bar, (done, total), &format!("{done} of {total} sessions read")))
        .await;
    bar.finish_and_clear();
    let (summary, carried) = pull.into_summary(outcome);
    let (mut report, ok) = (carried::pulled(&summary, &carried), summary.stopped.is_none());
    report.sections.extend((is_dry && ok).then(|| vec![Row::note(format!("{DRY_RUN}."))].into()));
    let mut result = json!(summary);
    (result["ok"], result["carried"]) = (ok.into(), json!(carried));
    invocation.out.result(&result, &report)?;
    Ok(exit(summary.stopped, ok))
}
