//! Where well-known programs take a credential that no name announces.

use std::sync::LazyLock;

use fnv::FnvHashMap;

use super::command::{assignment, program_name};
use crate::redact::look;
use crate::redact::name::{self, Kind};
use crate::redact::vocabulary::Words;
use Place::{After, Attached, Input, Login, LoginOperand, Next, Operands};

enum Place {
    /// The value of one of these options: `-p …`, `-p…`, `--body=…`.
    After(&'static str),
    /// The same, where `-keyout` is an option of its own and not `-k` with a value.
    Next(&'static str),
    /// Only a value that touches the option, since the option alone prompts for one.
    Attached(&'static str),
    /// What follows the user's name and this separator, in the value of one of these options.
    Login(&'static str, char),
    /// The operands after the subcommand, but for this many at the start.
    Operands(usize),
    /// What follows the user's name in an operand `user:password`.
    LoginOperand,
    /// Standard input.
    Input,
}

/// Programs, the subcommand or option that must be present (any of them, or none), and the place.
/// `login` and `-u` stand for any program that has such an argument.
type Tool = (&'static str, &'static str, Place);

const TOOLS: &[Tool] = &[
    ("login signin", "", Next("-p -t -k -w")),
    ("-u --user --username", "", Next("-p")),
    ("curl", "", Login("-u -U -E --user --proxy-user --cert", ':')),
    ("curl", "", Login("-b", '=')),
    ("http https xh", "", Login("-a --auth", ':')),
    ("http https xh", "bearer", Next("-a --auth")),
    ("openvpn", "--askpass", Input),
    ("ab", "", Login("-A -P", ':')),
    ("etcdctl", "", Login("-u --user", ':')),
    ("lftp", "", Login("-u", ',')),
    ("smbclient rpcclient smbget winexe", "", Login("-U --user", '%')),
    ("mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlsh mysqlpump mysqlshow", "", Attached("-p")),
    ("mysqlbinlog mysqlslap mysql_upgrade mycli xtrabackup mariabackup", "", Attached("-p")),
    ("mariadb mariadb-dump mariadb-admin mariadb-import mariadb-check", "", Attached("-p")),
    ("7z 7za 7zz rar unrar", "", Attached("-p -hp")),
    ("xfreerdp", "", Attached("/p:")),
    ("netsh", "", Attached("key= keyMaterial=")),
    ("cmdkey", "", Attached("/pass:")),
    ("sshpass useradd usermod mongo mongosh mongodump mongorestore mongoexport mongoimport", "", After("-p")),
    ("cqlsh cypher-shell twine rdesktop ncftpput ncftpget hydra signtool", "", Next("-p /p")),
    ("sqlcmd bcp osql isql ipmitool mosquitto_pub mosquitto_sub zip unzip", "", After("-P")),
    ("redis-cli redis-benchmark valkey-cli keydb-cli", "", After("-a")),
    ("redis-cli valkey-cli", "auth AUTH", Operands(0)),
    ("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd", "", After("-w")),
    ("ldappasswd slappasswd", "", After("-s -a")),
    ("snmpwalk snmpget snmpset snmpbulkwalk", "", After("-c -A -X")),
    ("certutil pk12util", "", Next("-p -W -K")),
    ("vsce ovsx supabase", "publish link push", Next("-p")),
    ("influx codecov vercel doctl", "", Next("-t")),
    ("gitlab-runner", "register", Next("-r")),
    ("dotnet", "dev-certs", Next("-p")),
    ("kubeadm", "", After("--token")),
    ("bundle", "config", LoginOperand),
    ("schtasks", "", Next("/rp /RP /p /P")),
    ("ssserver sslocal", "", Next("-k")),
    ("db2", "using", Operands(0)),
    ("consul nomad", "", Next("-encrypt")),
    ("ssh-keygen", "", After("-N -P")),
    ("plink pscp psftp putty", "", After("-pw")),
    ("openssl", "", Next("-k -K -hmac")),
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
    ("mysqladmin nmcli ipmitool", "password wifi-sec.psk", Operands(0)),
    ("rabbitmqctl", "add_user change_password authenticate_user", Operands(1)),
    ("iwconfig", "key", Operands(0)),
    ("dscl", "-passwd", Operands(0)),
    ("qpdf", "--encrypt", Operands(0)),
    ("samba-tool", "create add", Operands(1)),
    ("redis-cli valkey-cli", "setuser SETUSER", Operands(1)),
    ("snyk", "auth", Operands(0)),
    ("cf", "auth", Operands(1)),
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
        "login signin chpasswd passwd smbpasswd htpasswd kinit su cryptsetup secret-tool gpg openconnect mysql_config_editor",
        "",
        Input,
    ),
    ("base64", "", Input),
    ("pass gopass", "insert", Input),
    ("git", "credential credential-store", Input),
];

/// Programs in which `-p` takes no password, or prompts for one.
pub static NO_PASSWORD_AFTER_P: Words = Words::new(
    "cargo cp diff docker git journalctl lsof mariadb mariadb-dump mysql mysqladmin mysqlcheck mysqldump mysqlimport
     gdb mkdir podman ps strace systemd-run top xcodebuild",
);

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

/// A row of the table that applies to a command.
struct Use<'a, 'b> {
    place: &'static Place,
    arguments: &'a [&'b str],
    after_subcommand: &'a [&'b str],
}

/// A program counts wherever it stands, as in `docker exec db mysql`, but only once.
fn uses<'a, 'b>(words: &'a [&'b str]) -> Vec<Use<'a, 'b>> {
    let mut seen = [false; TOOLS.len()];
    let mut uses = Vec::new();
    // In `cargo test login -p server`, the word names a test.
    if words.starts_with(&["cargo", "test"]) {
        return uses;
    }
    for (at, word) in words.iter().enumerate() {
        let rows = program_name(word).and_then(|name| ROWS.get(name.trim_end_matches(".exe")));
        for &row in rows.into_iter().flatten() {
            if !std::mem::replace(&mut seen[row], true) {
                uses.extend(use_of(&TOOLS[row], words, at));
            }
        }
    }
    uses
}

fn use_of<'a, 'b>(
    (_, subcommands, place): &'static Tool,
    words: &'a [&'b str],
    at: usize,
) -> Option<Use<'a, 'b>> {
    let is_option = words[at].starts_with('-');
    if is_option && words.iter().any(|word| NO_PASSWORD_AFTER_P.has(word)) {
        return None;
    }
    let arguments = if is_option { words } else { &words[at + 1..] };
    let is_subcommand = |word: &&str| {
        let section = word.split('.').next().unwrap_or(word);
        subcommands.split(' ').any(|subcommand| subcommand == *word || subcommand == section)
    };
    let start = if subcommands.is_empty() { 0 } else { arguments.iter().position(is_subcommand)? + 1 };
    Some(Use { place, arguments, after_subcommand: &arguments[start..] })
}

/// The parts of `words` that stand where a credential goes.
pub fn credentials<'a>(words: &[&'a str]) -> Vec<&'a str> {
    let mut found = Vec::new();
    for Use { place, arguments, after_subcommand } in uses(words) {
        match *place {
            After(options) => {
                found.extend(values(arguments, options, |_| true).filter(|value| !is_port_mapping(value)));
            }
            Next(options) => found
                .extend(values(arguments, options, look::is_password_like).filter(|value| !is_port(value))),
            Attached(options) => {
                let attached =
                    |word: &&'a str| options.split(' ').find_map(|option| word.strip_prefix(option));
                found.extend(arguments.iter().filter_map(attached).filter(|value| !is_port_mapping(value)));
            }
            Login(options, separator) => {
                found.extend(
                    values(arguments, options, |_| true).filter_map(|login| password_in(login, separator)),
                );
            }
            Operands(skipped) => {
                // On Windows an option starts with a slash, but has no second one.
                let is_path = |word: &str| word.strip_prefix('/').is_some_and(|rest| rest.contains('/'));
                let is_operand = |word: &&&str| {
                    !word.starts_with(['-', '/']) || is_path(word) || look::is_mixed_random(word)
                };
                found.extend(
                    after_subcommand.iter().filter(is_operand).skip(skipped).map(|word| value_in(word)),
                );
            }
            LoginOperand => {
                let logins = after_subcommand.iter().filter(|word| !word.contains("://"));
                found.extend(
                    logins
                        .filter_map(|login| password_in(login, ':'))
                        .filter(|word| look::is_password_like(word)),
                );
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

fn password_in(login: &str, separator: char) -> Option<&str> {
    match login.split_once(separator)? {
        // These only say where to look.
        ("env" | "file" | "fd", _) => None,
        (key, "") => Some(key),
        (_, password) => Some(password),
    }
}

/// The value in `NAME=value`. The padding of base64 makes no assignment.
fn value_in(operand: &str) -> &str {
    assignment(operand.trim_end_matches('=')).map_or(operand, |(_, value)| value)
}

/// Whether the command reads a credential from standard input.
pub fn reads_credential(words: &[&str]) -> bool {
    let asks_for_it = |word: &&str| {
        let is_input = word.ends_with("stdin")
            || word.ends_with("-fd")
            || word.ends_with("=-")
            || word.starts_with("--with-")
            || word.contains("-from-");
        word.starts_with('-')
            && is_input
            && ["pass", "token", "secret", "key"].iter().any(|stem| word.contains(stem))
    };
    words.iter().any(asks_for_it) || uses(words).iter().any(|found| matches!(found.place, Input))
}

/// As in `echo … > .pgpass`.
pub fn is_credential_file(path: &str) -> bool {
    let file = path.rsplit('/').next().unwrap_or(path).trim_end_matches(".txt").trim_end_matches(".pem");
    path.contains("secrets/")
        || file.ends_with("pass")
        || name::classify(file, "").is_some_and(|kind| kind >= Kind::Key && !file.ends_with("keys"))
}

/// The values of some options. `may_touch` judges one that follows a single letter without a gap.
fn values<'a>(
    arguments: &[&'a str],
    options: &'static str,
    may_touch: fn(&str) -> bool,
) -> impl Iterator<Item = &'a str> {
    let value_at = move |at: usize, option: &str| {
        let word = arguments[at];
        let letter = option.strip_prefix('-').filter(|letter| letter.len() == 1);
        // As in `curl -fsSu`.
        let ends_cluster = letter.is_some_and(|letter| word.ends_with(letter))
            && word.len() <= 6
            && !word.starts_with(option)
            && word[1..].bytes().all(|byte| byte.is_ascii_alphabetic());
        if word == option || ends_cluster {
            return arguments.get(at + 1).copied().filter(|value| !value.starts_with('-'));
        }
        let rest = word.strip_prefix(option)?;
        rest.strip_prefix('=').or((letter.is_some() && may_touch(rest)).then_some(rest))
    };
    (0..arguments.len())
        .filter(|&at| arguments[at].starts_with(['-', '/']))
        .filter_map(move |at| options.split(' ').find_map(|option| value_at(at, option)))
}

/// `5432` or `8080:80`, which is what `-p` takes in most programs.
fn is_port(value: &str) -> bool {
    let ports = value.trim_end_matches("/tcp").trim_end_matches("/udp");
    ports.split([':', '.', '-', ',']).all(|port| look::is_number(port) && port.len() <= 5)
}

/// In `docker run --name mysql -p 3306:3306`, the option is not the database's.
fn is_port_mapping(value: &str) -> bool {
    value.contains(':') && is_port(value)
}
