//! What shell commands do: which only read, and which run another.

use Reads::{Starting, WithFew, Without, WithoutLetters, WithoutStatements};

/// Programs that run their operands as a command, and their options that take a value.
pub const WRAPPERS: [(&str, &str); 13] = [
    ("sudo", "-u -g -h -p -C -D -R -T -U --user --group"),
    ("doas", "-u -C"),
    ("env", "-u -C --unset --chdir"),
    ("timeout", "-s -k --signal --kill-after"),
    ("nice", "-n"),
    ("ionice", "-c -n"),
    ("xargs", "-I -n -P -L -d -a -s"),
    ("watch", "-n"),
    ("time", "-f -o"),
    ("stdbuf", ""),
    ("nohup", ""),
    ("exec", ""),
    ("command", ""),
];

/// When a command only reads.
pub enum Reads {
    /// Without these arguments.
    Without(&'static str),
    /// Without these letters among its short options, as in `-Ei`.
    WithoutLetters(&'static str),
    /// Unless an argument holds one of these statements. A line break stands for the argument's start too.
    WithoutStatements(&'static [&'static str]),
    /// With at most so many operands, or with one of these arguments.
    WithFew(usize, &'static str),
    /// When its first argument is one of these.
    Starting(&'static str),
}

/// A command only reads if it has a row, and all of its rows hold.
#[rustfmt::skip]
pub const READERS: &[(&str, Reads)] = &[
    (": [ [[ ack ag basename bat cat cd cksum cmp column comm command cut df diff dir dirname du echo egrep
      env exit false fgrep file for free get-childitem get-content get-location grep head hexdump id jq less
      ls lsof man md5sum more nl nproc od open pgrep popd printenv printf ps pushd pwd read readlink realpath
      rev rg select-string seq set sha1sum sha256sum shasum sleep stat strings tac tail test tr true type
      uname uptime wc whereis which whoami groups netstat ss zcat zgrep", Without("")),
    ("sed yq", Without("--in-place --inplace")),
    ("sed yq", WithoutLetters("iI")),
    ("sed", WithoutStatements(&["\nw ", "/w "])),
    ("awk gawk", Without("inplace")),
    ("awk gawk", WithoutStatements(&["system(", "> \"", ">\"", ">>"])),
    ("uniq xxd", WithFew(1, "")),
    ("hostname tee", WithFew(0, "")),
    ("sort tree base64", Without("--output")),
    ("sort tree base64", WithoutLetters("o")),
    ("date", Without("--set -s")),
    ("find fd", Without("-delete -fprint -fprintf -fls")),
];

/// The same for the subcommands of Git.
#[rustfmt::skip]
pub const GIT_READERS: &[(&str, Reads)] = &[
    ("blame cat-file check-ignore describe diff for-each-ref grep log ls-files ls-remote ls-tree merge-base
      rev-list rev-parse shortlog show show-ref status", Without("--output")),
    ("branch tag", Without("-d -D -m -M -c -C -f -u --delete --move --set-upstream --set-upstream-to
      --unset-upstream")),
    ("branch tag", WithFew(0, "-l --list --contains --merged --no-merged --points-at")),
    ("remote", WithFew(0, "show get-url")),
    ("stash worktree submodule", Starting("list show status")),
    ("reflog", Without("expire delete")),
    ("config", Without("--unset --unset-all --remove-section -e --edit")),
    ("config", WithFew(1, "get list")),
];
