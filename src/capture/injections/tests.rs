use super::*;

#[test]
fn what_plugins_add_is_taken_out() {
    const OWN: &str = "Find the retry logic.";
    for text in [
        "[search-mode]\nSpare no effort.\n\n---\n\n{}",
        "[search-mode]\nSpare no effort.\n\n{}",
        "[search-mode]\nLook.\n\n[analyze-mode]\nThink.\n\nSTEPS:\n- read\n---\nMore.\n\n---\n\n{}",
        "[focus-mode] Stay on the task.\n\n---\n\n{}",
        "{}\n\n---\n\n[review-mode]\nBe strict.\n\nVery strict.",
        "{}\n\n[deep-mode]\nBe thorough.",
        "<ultrawork-mode>\n[CODE RED] Go.\n\n---\n\nOn.\n</ultrawork-mode>\n\n---\n\n\n\n---\n\n{}",
        "<turbo-mode>Work as fast as you can.</turbo-mode>\n{}",
        "{}\n<system-reminder>Mind the to-do list.</system-reminder>",
        "<system_reminder>One.</system_reminder> <goal-reminder>Two.</goal-reminder> {}",
        "<project-context>\nUses pnpm.\n</project-context>\n\n---\n\n{}",
        "[Plugin notice]\nThe index is stale.\n\n---\n\n{}",
        "[SYSTEM DIRECTIVE: keep every answer short]\n\n{}",
        "[OMO MONITOR OUTPUT]\nup\n[END OMO MONITOR OUTPUT]\n{}",
        "{}\n\n[SYSTEM REMINDER - 1M Context Window]\n\nYou have room.",
        "<command-instruction>\nDo it well.\n</command-instruction>\n\n<user-request>\n{}\n</user-request>",
    ] {
        assert_eq!(without_injections(&text.replace("{}", OWN)), OWN, "{text}");
    }
}

#[test]
fn nothing_is_left_of_a_plugins_own_prompt() {
    for text in [
        "<system-reminder>Background job bg_17 has ended. Carry on without asking.</system-reminder>",
        "[SYSTEM DIRECTIVE: OH-MY-OPENCODE - TODO CONTINUATION]\n\nTasks remain.\n\n[Status: 1/3 completed]",
        "[BACKGROUND TASK COMPLETED] Task \"scan\" finished in 3s.",
        "[RALPH LOOP - ITERATION 2/10]\n\nNot done yet.\n\nOriginal task:\nPort it.",
        "[session recovered - continuing previous task]",
        "[AUTO-CONTINUE] Go on with the next step.",
        "Go on with the plan.\n<!-- OMO_INTERNAL_INITIATOR -->",
        "<pty_exited>\nID: pty_1\n</pty_exited>",
    ] {
        assert_eq!(without_injections(text), "", "{text}");
    }
}

#[test]
fn the_persons_own_markup_stays() {
    for text in [
        "<context>\nWe use pnpm.\n</context>\n\n---\n\n<task>Fix the build.</task>",
        "<project_context>We use pnpm.</project_context>\nFix the build.",
        "<config>\n<system-message>Hello</system-message>\n</config>",
        "<dark-mode>true</dark-mode> is ignored",
        "# Plan\n\n---\n\n[ ] one\n[x] two\n\n---\n\n[docs](https://example.test)",
        "[WIP] cart\n\n---\n\nIt still fails.",
        "[dark-mode] The toggle is broken.",
        "[dark-mode]\nThe toggle is broken.",
        "My settings:\n\n[dark-mode]\nenabled = true\n\n---\n\nWhy is it off?",
        "[SYSTEM] disk full\n[SYSTEM] halting\n\nWhat happened?",
        "[reminder] I prefer tabs.",
        "What does <system-reminder>this</system-reminder> mean?",
        "It sent this:\n```\n<system-reminder>Go on.</system-reminder>\n[search-mode]\n```\nWhy?",
        "<system-reminder> is a tag that I keep seeing.",
    ] {
        assert_eq!(without_injections(text), text);
    }
}

/// `{}` is the person's, and all the rest a program's.
fn assert_taken_out(texts: &[&str]) {
    const OWN: &str = "Find the retry logic.";
    let own = |text: &str| if text.contains("{}") { OWN } else { "" };
    let results = texts.iter().map(|text| (text, without_injections(&text.replace("{}", OWN))));
    let wrong: Vec<_> = results.filter(|(text, left)| left != own(text)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn assert_kept(texts: &[&str]) {
    let wrong: Vec<_> = texts.iter().filter(|text| without_injections(text) != **text).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_label_that_sounds_like_a_program_is_theirs_over_words_about_their_work() {
    assert_kept(&[
        "[REMINDER] Never push to main. Open a PR instead.",
        "[REMINDER] Always respond in French.",
        "[REMINDER] Continue to use pnpm.",
        "[Background job] the nightly export never finishes.",
        "[System Update] We moved to Node 22 and pnpm.",
        "[AUTO-SAVE] drafts are lost when the tab closes, please fix",
        "[DESIGN SYSTEM] Use 8px spacing for all buttons.",
        "[CONTEXT WINDOW] Add a meter for the context window.",
        "[MAINTENANCE MODE ENABLED] shows on every page.",
        "[search-mode] Results come in the wrong order.",
        "[supermemory] how do I remove this plugin?",
        "<design-system>\nUse 8px spacing and Inter.\n</design-system>\n\nBuild the settings page.",
        "<system-requirements>\nMust run on Debian 12 with 2 GB.\n</system-requirements>\nWrite the installer.",
        "<system-prompt>\nYou are a support bot for Acme.\n</system-prompt>\nImprove my prompt above.",
        "<environment_details>\nI use Fedora 41 and fish.\n</environment_details>\nWhy does it fail?",
        "<dark-mode>\nUse a near black background, never pure black.\n</dark-mode>\nBuild the page.",
        "<instructions>Keep going. Do not ask. Use subagents.</instructions>\nPort it.",
        "The app shows:\n\n[SYSTEM] disk full\n\nI prefer that we log to journald. Fix it.",
        "[Context]\nWe use pnpm and Postgres.\n\n---\n\n[Task]\nFix the build.",
        "Fix these.\n\n[Dark mode]\nThe toggle is broken.\n\n[Checkout]\nVAT is wrong.",
        "Two things.\n\n[Compact mode]\nRows overlap.\n\n[Checkout]\nVAT is wrong.",
        "[Offline mode]\nCache the cart.\n\nKeep it small.",
        "[NOTIFICATION SYSTEM] Emails should be batched hourly.",
        "[see the screenshot]",
    ]);
}

#[test]
fn an_unknown_label_is_a_programs_over_words_about_the_run() {
    assert_taken_out(&[
        "[search-mode] Spare no effort.\n\n{}",
        "[search-mode]\nSpare no effort.\n\nLaunch many agents.\n\n{}",
        "[CAVEMAN MODE ACTIVE]\nRespond tersely.\n\n{}",
        "[CAVEMAN MODE ACTIVE] Respond tersely.\n{}",
        "[CAVEMAN MODE ACTIVE]\n\n{}",
        "{}\n\n[deep-mode] Be thorough and never stop.",
        "<relevant-memories>\nI like tabs.\n</relevant-memories>\n{}",
        "<memory_context>\nlikes tabs\n</memory_context>\n\n{}",
        "[SUPERMEMORY]\n\nUser Profile:\n- likes tabs\n\n{}",
        "[CONTEXT WINDOW WARNING] You have used 85% of context. Wrap up.\n\n{}",
        "{} <system-reminder>Mind the list.</system-reminder>",
        "<goal_continuation>\nContinue toward the objective.\n</goal_continuation>",
        "<system>Continue with the next task without asking.</system>",
        "<reminder>Keep going until the todo list is empty.</reminder>",
        "<notification>Build 17 has ended. Carry on.</notification>",
        "<peer_message from=\"lead\">\nI always use tabs. Take task 3.\n</peer_message>",
        "<recalled_context>\n- Uses Postgres 16\n</recalled_context>\n{}",
        "<subagent_result id=\"3\">Found 4 files.</subagent_result>",
        "<plan_reminder>You are in plan mode.</plan_reminder>\n\n{}",
        "[system] Continue working on the goal.",
        "[Reminder] You have 3 unfinished todos. Continue.",
        "[TASK COMPLETED] Agent explore finished. Use background_output to read.",
        "[ALL BACKGROUND TASKS COMPLETE]\n\n**Completed:**\n- bg_1",
        "[MEMORY TRIGGER DETECTED]\nThe user wants you to remember something.\n\nDO NOT skip this step.",
        "[Category+Skill Reminder]\n\nYou are an orchestrator. Delegate.",
        "[EDIT ERROR - IMMEDIATE ACTION REQUIRED]\n\nYou made an Edit mistake.",
        "[AUTOPILOT LOOP 2/9]\n\nThere is more to do.\n\nOriginal objective:\n\nFix my cart.",
        "[restore checkpointed session agent configuration after compaction]",
    ]);
}

#[test]
fn the_persons_words_after_a_quoted_directive_stay() {
    let text = "Look.\n\n[SYSTEM REMINDER]\nTasks remain.\n\nWhy do I keep getting that?";
    assert_eq!(without_injections(text), "Look.\n\nWhy do I keep getting that?");
}

proptest::proptest! {
    #[test]
    fn any_mix_of_labels_leaves_no_more_than_there_was(
        text in r"(\[search-mode]|\[SYSTEM REMINDER]|\[é: a b c]|</?system>|</?a-recall>|\n|\n\n|---|Continue\.| |é|I ){0,14}"
    ) {
        let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).count();
        proptest::prop_assert!(letters(&without_injections(&text)) <= letters(&text));
    }
}
