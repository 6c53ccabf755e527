//! Commands that only look around, which are not worth remembering.

use super::command::Command;
use crate::redact::word_list::WordList;

static READERS: WordList = WordList::new(
    ": [ [[ ack ag basename bat cat cd cksum cmp column comm command cut df diff dir dirname du echo egrep
     env exit false fgrep file for free get-childitem get-content get-location grep head hexdump id jq less ls
     lsof man md5sum more nl nproc od open pgrep popd printenv printf ps pushd pwd read readlink realpath rev rg
     select-string seq set sha1sum sha256sum shasum sleep stat strings tac tail test tr true type uname
     uptime wc whereis which whoami groups netstat ss zcat zgrep",
);

static GIT_READERS: WordList = WordList::new(
    "blame cat-file check-ignore describe diff for-each-ref grep log ls-files ls-remote ls-tree merge-base rev-list
     rev-parse shortlog show show-ref status",
);

pub fn holds_for(command: &Command) -> bool {
    let writes_file = command
        .outputs
        .iter()
        .any(|path| !matches!(path.as_str(), "/dev/null" | "/dev/stdout" | "/dev/stderr"));
    let nested_only_read = (command.nested.iter())
        .all(|nested| nested.as_ref().is_some_and(|commands| commands.iter().all(holds_for)));
    let words: Vec<&str> = command.invocation().iter().map(String::as_str).collect();
    !writes_file && nested_only_read && (command.is_shell() || only_reads(&words))
}

fn only_reads(words: &[&str]) -> bool {
    let Some((program, arguments)) = words.split_first() else { return true };
    let has = |options: &[&str]| {
        arguments.iter().any(|word| options.contains(&word.split('=').next().unwrap_or(word)))
    };
    let has_letter = |letter| {
        arguments.iter().any(|word| word.starts_with('-') && !word.starts_with("--") && word.contains(letter))
    };
    // The value of an option, as in `xxd -l 64`, is a number.
    let files = || {
        arguments.iter().filter(|word| !word.starts_with(|c: char| c == '-' || c.is_ascii_digit())).count()
    };
    match program.rsplit('/').next().unwrap_or(program) {
        "sed" | "yq" => {
            let saves = |script: &&str| script.starts_with("w ") || script.contains("/w ");
            !has_letter('i')
                && !has_letter('I')
                && !has(&["--in-place", "--inplace"])
                && !arguments.iter().any(saves)
        }
        "awk" | "gawk" => {
            !has(&["inplace"])
                && !arguments
                    .iter()
                    .any(|word| ["system(", "> \"", ">\"", ">>"].iter().any(|it| word.contains(it)))
        }
        "uniq" | "xxd" => files() < 2,
        "hostname" => files() == 0,
        "sort" | "tree" | "base64" => !has_letter('o') && !has(&["--output"]),
        "date" => !has(&["-s", "--set"]),
        "tee" => arguments.is_empty(),
        "find" | "fd" => {
            let mut commands = arguments
                .split(|word| {
                    ["-exec", "-execdir", "-ok", "-x", "-X", "--exec", "--exec-batch"].contains(word)
                })
                .skip(1);
            !has(&["-delete", "-fprint", "-fprintf", "-fls"]) && commands.all(only_reads)
        }
        "git" => !has(&["--output"]) && git_only_reads(arguments),
        name => READERS.has(name) || matches!(arguments, ["--version" | "-V" | "--help"]),
    }
}

fn git_only_reads(mut arguments: &[&str]) -> bool {
    while let Some(option) = arguments.first().filter(|word| word.starts_with('-')) {
        arguments = arguments.get(1 + usize::from(matches!(*option, "-C" | "-c"))..).unwrap_or_default();
    }
    let Some((subcommand, arguments)) = arguments.split_first() else { return true };
    let has = |options: &[&str]| arguments.iter().any(|word| options.contains(word));
    let operands = arguments.iter().filter(|word| !word.starts_with('-')).count();
    match *subcommand {
        "branch" | "tag" => {
            let changes = has(&[
                "-d",
                "-D",
                "-m",
                "-M",
                "-c",
                "-C",
                "-f",
                "-u",
                "--delete",
                "--move",
                "--unset-upstream",
            ]) || arguments.iter().any(|word| word.starts_with("--set-upstream"));
            !changes
                && (operands == 0
                    || has(&["-l", "--list", "--contains", "--merged", "--no-merged", "--points-at"]))
        }
        "remote" => operands == 0 || matches!(arguments, ["show" | "get-url", ..]),
        "stash" | "worktree" | "submodule" => matches!(arguments, ["list" | "show" | "status", ..]),
        "reflog" => !has(&["expire", "delete"]),
        "config" => {
            has(&["get", "list"])
                || operands <= 1 && !has(&["--unset", "--unset-all", "--remove-section", "-e", "--edit"])
        }
        _ => GIT_READERS.has(subcommand),
    }
}
