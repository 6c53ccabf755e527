//! Where well-known programs take a credential that no name announces.

use std::sync::LazyLock;

use fnv::FnvHashMap;

use super::command::program_name;
use crate::redact::look;
use Place::{After, Attached, Input, Login, Operands};

enum Place {
    /// The value of one of these options: `-p …`, `-p…`, `--body=…`.
    After(&'static str),
    /// Only a value that touches the option, since the option alone prompts for one.
    Attached(&'static str),
    /// What follows the user's name and this separator, in the value of one of these options.
    Login(&'static str, char),
    /// The operands after the subcommand, but for this many at the start.
    Operands(usize),
    /// Standard input.
    Input,
}

/// Programs, the subcommand or option that must be present (any of them, or none), and the place.
/// `login` and `-u` stand for any program that has such an argument.
const TOOLS: &[(&str, &str, Place)] = &[
    ("login signin", "", After("-p -t -k -w")),
    ("-u --user --username", "", After("-p")),
    ("curl", "", Login("-u -U -E --user --proxy-user --cert", ':')),
    ("curl", "", Login("-b", '=')),
    ("http https xh", "", Login("-a --auth", ':')),
    ("ab", "", Login("-A -P", ':')),
    ("etcdctl", "", Login("-u --user", ':')),
    ("lftp", "", Login("-u", ',')),
    ("smbclient rpcclient smbget winexe", "", Login("-U --user", '%')),
    ("mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlsh mariadb mariadb-dump", "", Attached("-p")),
    ("7z 7za 7zz rar unrar", "", Attached("-p -hp")),
    ("xfreerdp", "", Attached("/p:")),
    ("cmdkey", "", Attached("/pass:")),
    ("sshpass useradd usermod mongo mongosh mongodump mongorestore mongoexport mongoimport", "", After("-p")),
    ("cqlsh cypher-shell twine rdesktop ncftpput ncftpget hydra signtool", "", After("-p /p")),
    ("sqlcmd bcp osql isql ipmitool mosquitto_pub mosquitto_sub zip unzip", "", After("-P")),
    ("redis-cli redis-benchmark valkey-cli keydb-cli", "", After("-a")),
    ("redis-cli valkey-cli", "auth AUTH", Operands(0)),
    ("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd", "", After("-w")),
    ("ldappasswd slappasswd", "", After("-s -a")),
    ("snmpwalk snmpget snmpset snmpbulkwalk", "", After("-c -A -X")),
    ("ssh-keygen", "", After("-N -P")),
    ("plink pscp psftp putty", "", After("-pw")),
    ("openssl", "", After("-k -K -hmac")),
    ("openssl", "", Login("-pass -passin -passout -password", ':')),
    ("openssl", "passwd", Operands(0)),
    (
        "security",
        "add-generic-password add-internet-password unlock-keychain create-keychain import",
        After("-w -p -P"),
    ),
    ("nuget choco", "push", After("-k")),
    ("nuget", "setApiKey setapikey", Operands(0)),
    ("htpasswd", "-b -bc -cb -bB -Bb -Bbc -cbB -bcB -Bbn -nb -bn -nbB -bnB", Operands(1)),
    ("mosquitto_passwd", "-b", Operands(2)),
    ("mkpasswd ConvertTo-SecureString", "", Operands(0)),
    ("wpa_passphrase", "", Operands(1)),
    ("mysqladmin nmcli", "password wifi-sec.psk", Operands(0)),
    ("rabbitmqctl", "add_user change_password authenticate_user", Operands(1)),
    ("net", "user", Operands(1)),
    ("net", "use", Operands(2)),
    ("networksetup", "-setairportnetwork", Operands(2)),
    ("vault bao cargo wandb", "login unseal", Operands(0)),
    ("poetry composer", "http-basic pypi-token github-oauth gitlab-token bearer", Operands(0)),
    ("bw", "unlock", Operands(0)),
    ("bw", "login", Operands(1)),
    ("ngrok", "authtoken add-authtoken", Operands(0)),
    ("ansible-vault rclone", "encrypt_string obscure", Operands(0)),
    ("mc", "alias", Operands(3)),
    (
        "gh glab az aws gcloud kubectl oc",
        "secret secrets secretsmanager put-parameter",
        After("-b --body --value --secret-binary"),
    ),
    ("kubectl oc", "secret", Login("--from-literal", '=')),
    ("vault bao", "put patch", Operands(1)),
    ("fly flyctl doppler supabase infisical dotnet encore sst", "secrets secret user-secrets", Operands(1)),
    ("pulumi", "--secret", Operands(0)),
    ("gh glab docker podman wrangler gcloud kubectl firebase", "secret secrets", Input),
    ("vercel", "env", Input),
    ("sudo", "-S -kS -Sk --stdin", Input),
    (
        "login signin chpasswd passwd smbpasswd htpasswd kinit su cryptsetup secret-tool gpg openconnect",
        "",
        Input,
    ),
    ("pass gopass", "insert", Input),
    ("git", "credential credential-store", Input),
];

/// Programs that name their subcommand's options freely, where `-u` and `-p` mean other things.
const NO_PASSWORD_IN_P: [&str; 12] = [
    "git",
    "journalctl",
    "docker",
    "podman",
    "cargo",
    "ps",
    "lsof",
    "top",
    "sudo",
    "diff",
    "cp",
    "systemd-run",
];

static ROWS: LazyLock<FnvHashMap<&str, Vec<usize>>> = LazyLock::new(|| {
    let mut rows = FnvHashMap::<_, Vec<_>>::default();
    for (row, (programs, ..)) in TOOLS.iter().enumerate() {
        programs.split(' ').for_each(|program| rows.entry(program).or_default().push(row));
    }
    rows
});

pub fn programs() -> impl Iterator<Item = &'static str> {
    ROWS.keys().copied().chain(ORACLE_CLIENTS)
}

const ORACLE_CLIENTS: [&str; 4] = ["sqlplus", "expdp", "impdp", "sqlldr"];

/// The places that apply to a command, each with the words after its program and after its subcommand.
/// A program counts wherever it stands, as in `docker exec db mysql`.
fn places<'a, 'b>(
    words: &'a [&'b str],
) -> impl Iterator<Item = (&'static Place, &'a [&'b str], &'a [&'b str])> {
    let mut seen = [false; TOOLS.len()];
    let rows = words.iter().enumerate().flat_map(|(at, word)| {
        let rows = program_name(word).and_then(|name| ROWS.get(name.trim_end_matches(".exe")));
        rows.into_iter().flatten().map(move |&row| (at, row))
    });
    rows.filter(move |&(_, row)| !std::mem::replace(&mut seen[row], true)).filter_map(move |(at, row)| {
        let (_, subcommands, place) = &TOOLS[row];
        let mut arguments = &words[at + 1..];
        if words[at].starts_with('-') {
            let prompts = |word: &&str| {
                NO_PASSWORD_IN_P.contains(word) || word.starts_with("mysql") || word.starts_with("mariadb")
            };
            arguments = Some(words).filter(|words| !words.iter().any(prompts))?;
        }
        let subcommand = arguments.iter().position(|word| {
            listed(subcommands, word)
                || word.split_once('.').is_some_and(|(section, _)| listed(subcommands, section))
        });
        let rest = if subcommands.is_empty() { arguments } else { &arguments[subcommand? + 1..] };
        Some((place, arguments, rest))
    })
}

fn listed(list: &str, word: &str) -> bool {
    !word.is_empty() && list.split(' ').any(|entry| entry == word)
}

/// The parts of `words` that stand where a credential goes.
pub fn credentials<'a>(words: &[&'a str]) -> Vec<&'a str> {
    let mut found = Vec::new();
    for (place, arguments, after_subcommand) in places(words) {
        match place {
            After(options) => found.extend(values(arguments, options).filter(|value| !is_ports(value))),
            Attached(options) => {
                let attached =
                    |word: &&'a str| options.split(' ').find_map(|option| word.strip_prefix(option));
                found.extend(arguments.iter().filter_map(attached).filter(|value| !is_ports(value)));
            }
            Login(options, separator) => found.extend(values(arguments, options).filter_map(|login| {
                let (user, password) = login.split_once(*separator)?;
                // `-u key:` has the key for a user, and `env:NAME` only says where to look.
                (!matches!(user, "env" | "file" | "fd")).then_some(if password.is_empty() {
                    user
                } else {
                    password
                })
            })),
            Operands(skipped) => {
                let operands = after_subcommand
                    .iter()
                    .filter(|word| !word.starts_with(['-', '/']) || look::is_mixed_random(word));
                found.extend(operands.skip(*skipped).map(|word| {
                    super::command::assignment(word).map_or(*word, |(name, value)| {
                        if value.trim_matches('=').is_empty() { name } else { value }
                    })
                }));
            }
            Input => {}
        }
    }
    if let Some(client) = words.iter().position(|word| ORACLE_CLIENTS.contains(word)) {
        found.extend(words[client..].iter().find_map(|login| login.split_once('/')?.1.split('@').next()));
    }
    found.retain(|value| !value.is_empty() && !look::is_reference(value) && !look::is_location(value));
    found
}

/// Whether the command reads a credential from standard input.
pub fn reads_credential(words: &[&str]) -> bool {
    let asks_for_it = |word: &&str| {
        let is_input = word.ends_with("stdin")
            || word.ends_with("-fd")
            || word.ends_with("=-")
            || word.starts_with("--with-");
        word.starts_with('-')
            && is_input
            && ["pass", "token", "secret", "key"].iter().any(|stem| word.contains(stem))
    };
    words.iter().any(asks_for_it) || places(words).any(|(place, ..)| matches!(place, Input))
}

/// The values of some options, however they are joined to them.
fn values<'a>(arguments: &[&'a str], options: &'static str) -> impl Iterator<Item = &'a str> {
    arguments.iter().enumerate().filter(|(_, word)| word.starts_with(['-', '/'])).filter_map(
        move |(at, word)| {
            options.split(' ').find_map(|option| {
                let letter = option.strip_prefix('-').filter(|letter| letter.len() == 1);
                // As in `curl -fsSu`.
                let ends_cluster = letter.is_some_and(|letter| word.ends_with(letter))
                    && word.len() <= 6
                    && !word.starts_with(option)
                    && word[1..].bytes().all(|byte| byte.is_ascii_alphabetic());
                if *word == option || ends_cluster {
                    return arguments.get(at + 1).copied().filter(|value| !value.starts_with('-'));
                }
                let rest = word.strip_prefix(option)?;
                // `-keyout` is an option of its own, and not `-k` with a value.
                let is_option = rest.bytes().all(|byte| {
                    byte.is_ascii_lowercase() || byte.is_ascii_digit() && rest.len() <= 5 || byte == b'_'
                }) && !look::is_random(rest)
                    || rest == "bkdf2";
                rest.strip_prefix('=').or((letter.is_some() && !is_option).then_some(rest))
            })
        },
    )
}

/// `5432` or `8080:80`, which is what `-p` usually takes.
fn is_ports(value: &str) -> bool {
    let ports = value.trim_end_matches("/tcp").trim_end_matches("/udp");
    ports.split([':', '.', '-', ',']).all(|port| look::is_number(port) && port.len() <= 5)
        && !matches!(value, "1234" | "12345")
}
