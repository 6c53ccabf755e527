//! `doctor`: every part is checked as far as the others allow, and nothing is repaired.

mod memory;
mod opencode;
mod registration;

use serde::Serialize;
use serde_json::json;

use super::{Exit, Invocation, Result, output};
use crate::text::{count, sentence};
use crate::view::report::{Report, Row, Tone};

#[derive(Serialize, Clone, Copy, PartialEq, Eq, Debug)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Ok,
    /// Something that it depends on is broken or off.
    Skipped,
    /// Memory works, but perhaps not as meant.
    Warning,
    Error,
}

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    verdict: Verdict,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<String>,
}

/// What is being checked.
#[derive(Clone, Copy)]
struct Check(&'static str);

impl Check {
    fn finding(self, verdict: Verdict, message: String, fix: Option<String>) -> Finding {
        Finding { check: self.0, verdict, message, fix }
    }

    fn ok(self, message: impl Into<String>) -> Finding {
        self.finding(Verdict::Ok, message.into(), None)
    }

    fn skipped(self, reason: impl Into<String>) -> Finding {
        self.finding(Verdict::Skipped, reason.into(), None)
    }

    fn warning(self, message: impl Into<String>, fix: impl Into<String>) -> Finding {
        self.finding(Verdict::Warning, message.into(), Some(fix.into()))
    }

    fn error(self, message: impl Into<String>, fix: impl Into<String>) -> Finding {
        self.finding(Verdict::Error, message.into(), Some(fix.into()))
    }
}

pub async fn run(invocation: &Invocation) -> Result {
    let (loader, notices) = (&invocation.engine.loader, invocation.engine.notices());
    let env = loader.services.config.env();
    let (version, os, arch) = (env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH);
    let mut findings = vec![Check("addon").ok(format!("{version} for {os} {arch} is loaded"))];
    findings.extend(memory::check(invocation).await);
    findings.extend(opencode::check(env, &invocation.directory));
    for finding in &mut findings {
        for text in std::iter::once(&mut finding.message).chain(&mut finding.fix) {
            *text = output::for_shell(&notices.redact(text));
        }
    }

    let number = |verdict| findings.iter().filter(|finding| finding.verdict == verdict).count();
    let (errors, warnings) = (number(Verdict::Error), number(Verdict::Warning));
    let summary = match (errors, warnings) {
        (0, 0) => Row::note("All is well.").tone(Tone::Good),
        _ => Row::note(format!("{}, {}.", count(errors, "error"), count(warnings, "warning"))),
    };
    let rows: Vec<_> = findings.iter().flat_map(Finding::rows).collect();
    let report = Report { title: String::new(), sections: vec![rows.into(), vec![summary].into()] };
    invocation.out.result(&json!({ "ok": errors == 0, "findings": findings }), &report)?;
    Ok(if errors == 0 { Exit::Done } else { Exit::Failed })
}

impl Finding {
    fn rows(&self) -> impl Iterator<Item = Row> {
        let (mark, tone) = match self.verdict {
            Verdict::Ok => ("ok", Tone::Plain),
            Verdict::Skipped => ("skip", Tone::Muted),
            Verdict::Warning => ("warn", Tone::Warning),
            Verdict::Error => ("FAIL", Tone::Error),
        };
        let fix = self.fix.as_ref().map(|fix| Row::new("", format!("Fix: {}", sentence(fix))));
        std::iter::once(Row::new(&format!("{mark:4} {}", self.check), &self.message).tone(tone)).chain(fix)
    }
}
