//! Where well-known programs take a credential that no name announces.

use super::names::Kind;
use crate::redact::word_list::WordList;
use Place::{After, Attached, Input, Login, LoginOperand, Next, Operands, Perhaps};

pub enum Place {
    /// The value of one of these options: `-p …`, `-p…`, `--body=…`.
    After(&'static str),
    /// The same, where `-keyout` is an option of its own and not `-k` with a value.
    Next(&'static str),
    /// The same, where the value's shape must bear the guess out.
    Perhaps(&'static str, Kind),
    /// Only a value that touches the option, since the option alone prompts for one.
    Attached(&'static str),
    /// What follows the user's name and this separator, in the value of one of these options.
    Login(&'static str, char),
    /// The operands after the subcommand, but for this many at the start.
    Operands(usize),
    /// What follows the user's name and this separator in an operand.
    LoginOperand(char),
    /// Standard input.
    Input(Kind),
}

pub struct Program {
    pub id: &'static str,
    /// `login` and `-u` stand for any program that has such an argument.
    pub names: &'static str,
    /// One of these must be among the arguments, if there are any.
    pub subcommands: &'static str,
    pub place: Place,
    pub example: &'static str,
}

type Text = &'static str;

const fn row(id: Text, names: Text, subcommands: Text, place: Place, example: Text) -> Program {
    Program { id, names, subcommands, place, example }
}

/// Programs in which `-p`, `-t` and `-k` take no credential, or prompt for one.
pub static OTHER_USES_OF_OPTIONS: WordList = WordList::new(
    "cargo cp diff docker docker-compose gdb git journalctl lsof mariadb mariadb-dump mkdir mysql mysqladmin
     mysqlcheck mysqldump mysqlimport podman ps pytest strace systemd-run tmux top xcodebuild",
);

/// Programs that pass their arguments on.
pub const WRITERS: [&str; 2] = ["echo", "printf"];

const SECRET: Place = Input(Kind::Password);

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    row("login", "login signin", "", Next("-p -t -k -w"), "az login -p ⟦swordfish⟧"),
    row("user-and-p", "-u --user --username", "", Next("-p"), "./sync -u ana -p ⟦swordfish⟧"),
    row("lone-p", "-p -P", "", Perhaps("-p -P", Kind::Pass), "./migrate -p ⟦Summer24⟧"),
    row("lone-t", "-t -k", "", Perhaps("-t -k", Kind::Token), "./upload -t {{hex:32}}"),
    row("curl-user", "curl", "", Login("-u -U -E --user --proxy-user --cert", ':'),
        "curl -u ana:⟦swordfish⟧ x.test"),
    row("curl-cookie", "curl -b", "", Login("-b --cookie", '='), "curl -b id=⟦swordfish⟧ x.test"),
    row("httpie", "http https xh", "", Login("-a --auth", ':'), "http -a ana:⟦swordfish⟧ x.test"),
    row("httpie-bearer", "http https xh", "bearer", Next("-a --auth"), "xh -A bearer -a ⟦swordfish⟧ x.test"),
    row("ab", "ab", "", Login("-A -P", ':'), "ab -A ana:⟦swordfish⟧ x.test/"),
    row("etcdctl", "etcdctl", "", Login("-u --user", ':'), "etcdctl --user root:⟦swordfish⟧ put a b"),
    row("lftp", "lftp", "", Login("-u", ','), "lftp -u ana,⟦swordfish⟧ x.test"),
    row("samba", "smbclient rpcclient smbget winexe", "", Login("-U --user", '%'),
        "smbget -U ana%⟦swordfish⟧"),
    row("mysql", "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlsh mysqlpump mysqlshow mysqlbinlog
        mysqlslap mysql_upgrade mycli xtrabackup mariabackup mariadb mariadb-dump mariadb-admin mariadb-import
        mariadb-check", "", Attached("-p"), "mysql -p⟦swordfish⟧ shop"),
    row("archiver", "7z 7za 7zz rar unrar", "", Attached("-p -hp"), "rar a -hp⟦swordfish⟧ a.rar src"),
    row("xfreerdp", "xfreerdp", "", Attached("/p:"), "xfreerdp /p:⟦swordfish⟧ /v:host"),
    row("netsh", "netsh", "", Attached("key= keyMaterial="), "netsh wlan set hostednetwork key=⟦swordfish⟧"),
    row("cmdkey", "cmdkey", "", Attached("/pass:"), "cmdkey /add:nas /pass:⟦swordfish⟧"),
    row("p-touching", "sshpass useradd usermod mongo mongosh mongodump mongorestore mongoexport mongoimport",
        "", After("-p"), "sshpass -p⟦swordfish⟧ ssh build"),
    row("p-apart", "cqlsh cypher-shell twine rdesktop ncftpput ncftpget hydra signtool", "", Next("-p /p"),
        "cqlsh -p ⟦swordfish⟧"),
    row("capital-p", "sqlcmd bcp osql isql ipmitool mosquitto_pub mosquitto_sub zip unzip", "", After("-P"),
        "unzip -P ⟦swordfish⟧ a.zip"),
    row("redis", "redis-cli redis-benchmark valkey-cli keydb-cli", "", After("-a"),
        "redis-cli -a ⟦swordfish⟧"),
    row("redis-auth", "redis-cli valkey-cli", "auth AUTH", Operands(0), "redis-cli AUTH ⟦swordfish⟧"),
    row("redis-acl", "redis-cli valkey-cli", "setuser SETUSER", Operands(1),
        "redis-cli ACL SETUSER ana ⟦hunter2⟧"),
    row("ldap", "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd", "", After("-w"),
        "ldapadd -w ⟦swordfish⟧"),
    row("ldap-new", "ldappasswd slappasswd", "", After("-s -a"), "slappasswd -s ⟦swordfish⟧"),
    row("snmp", "snmpwalk snmpget snmpset snmpbulkwalk", "", After("-c -A -X"),
        "snmpget -c ⟦swordfish⟧ router"),
    row("certutil", "certutil pk12util", "", Next("-p -W -K"), "pk12util -W ⟦swordfish⟧"),
    row("publisher", "vsce ovsx supabase", "publish link push", Next("-p"), "vsce publish -p ⟦swordfish⟧"),
    row("t-token", "influx codecov vercel doctl", "", Next("-t"), "codecov -t ⟦swordfish⟧"),
    row("gitlab-runner", "gitlab-runner", "register", Next("-r"), "gitlab-runner register -r ⟦swordfish⟧"),
    row("dev-certs", "dotnet", "dev-certs", Next("-p"), "dotnet dev-certs https -p ⟦swordfish⟧"),
    row("kubeadm", "kubeadm", "", After("--token --certificate-key"), "kubeadm join --token ⟦sword.fish⟧"),
    row("bundler", "bundle", "config", LoginOperand(':'), "bundle config gems.x.test ana:⟦swordfish⟧"),
    row("oracle", "sqlplus expdp impdp sqlldr rman", "", LoginOperand('/'), "sqlplus hr/⟦swordfish⟧@orcl"),
    row("schtasks", "schtasks", "", Next("/rp /RP /p /P"), "schtasks /create /rp ⟦swordfish⟧"),
    row("shadowsocks", "ssserver sslocal", "", Next("-k"), "sslocal -k ⟦swordfish⟧"),
    row("db2", "db2", "using", Operands(0), "db2 connect user ana using ⟦swordfish⟧"),
    row("gossip", "consul nomad", "", Next("-encrypt"), "consul agent -encrypt ⟦swordfish⟧"),
    row("ssh-keygen", "ssh-keygen", "", After("-N -P"), "ssh-keygen -N ⟦swordfish⟧"),
    row("putty", "plink pscp psftp putty", "", After("-pw"), "plink -pw ⟦swordfish⟧ build"),
    row("openssl-key", "openssl", "", Next("-k -K -hmac"), "openssl enc -k ⟦swordfish⟧"),
    row("openssl-pass", "openssl", "", Login("-pass -passin -passout -password", ':'),
        "openssl rsa -passin pass:⟦swordfish⟧"),
    row("openssl-passwd", "openssl", "passwd", Operands(0), "openssl passwd -6 ⟦swordfish⟧"),
    row("keychain", "security",
        "add-generic-password add-internet-password unlock-keychain create-keychain import",
        After("-w -p -P"), "security unlock-keychain -p ⟦swordfish⟧"),
    row("nuget-push", "nuget choco", "push", After("-k"), "nuget push a.nupkg -k ⟦swordfish⟧"),
    row("nuget-key", "nuget", "setApiKey setapikey", Operands(0), "nuget setApiKey ⟦swordfish⟧"),
    row("htpasswd", "htpasswd", "-b -bc -cb -bB -Bb -Bbc -cbB -bcB -Bbn -nb -bn -nbB -bnB", Operands(1),
        "htpasswd -nb ana ⟦swordfish⟧"),
    row("mosquitto", "mosquitto_passwd", "-b", Operands(2), "mosquitto_passwd -b users ana ⟦swordfish⟧"),
    row("hasher", "mkpasswd ConvertTo-SecureString", "", Operands(0), "mkpasswd ⟦swordfish⟧"),
    row("oathtool", "oathtool", "", Operands(0), "oathtool --totp -b {{base32:16}}"),
    row("wpa", "wpa_passphrase", "", Operands(1), "wpa_passphrase Office ⟦swordfish⟧"),
    row("password-word", "mysqladmin nmcli ipmitool", "password wifi-sec.psk", Operands(0),
        "nmcli con modify Office wifi-sec.psk ⟦swordfish⟧"),
    row("rabbitmq", "rabbitmqctl", "add_user change_password authenticate_user", Operands(1),
        "rabbitmqctl add_user ana ⟦swordfish⟧"),
    row("user-password", "drush occ artisan console", "user:password user:change-password upwd", Operands(1),
        "drush upwd ana ⟦swordfish⟧"),
    row("new-password", "reset-password set-password change-password changepassword", "", Operands(1),
        "./manage reset-password ana ⟦swordfish⟧"),
    row("iwconfig", "iwconfig", "key", Operands(0), "iwconfig wlan0 key ⟦swordfish⟧"),
    row("dscl", "dscl", "-passwd", Operands(0), "dscl . -passwd /Users/ana ⟦swordfish⟧"),
    row("qpdf", "qpdf", "--encrypt", Operands(0), "qpdf --encrypt ⟦swordfish⟧"),
    row("samba-tool", "samba-tool", "create add", Operands(1), "samba-tool user create ana ⟦swordfish⟧"),
    row("snyk", "snyk", "auth set", Operands(0), "snyk auth ⟦swordfish⟧"),
    row("cloud-foundry", "cf", "auth", Operands(1), "cf auth ana ⟦swordfish⟧"),
    row("net-user", "net", "user", Operands(1), "net user ana ⟦swordfish⟧ /add"),
    row("net-use", "net", "use", Operands(1), r"net use Z: \\nas\share ⟦swordfish⟧"),
    row("airport", "networksetup", "-setairportnetwork", Operands(2),
        "networksetup -setairportnetwork en0 Office ⟦swordfish⟧"),
    row("login-operand", "vault bao cargo wandb", "login unseal", Operands(0), "wandb login ⟦swordfish⟧"),
    row("package-auth", "poetry composer", "http-basic pypi-token github-oauth gitlab-token bearer",
        Operands(0), "poetry config pypi-token.main ⟦swordfish⟧"),
    row("bitwarden-unlock", "bw", "unlock", Operands(0), "bw unlock ⟦swordfish⟧"),
    row("bitwarden-login", "bw", "login", Operands(1), "bw login ana ⟦swordfish⟧"),
    row("ngrok", "ngrok", "authtoken add-authtoken", Operands(0), "ngrok config add-authtoken ⟦swordfish⟧"),
    row("encrypter", "ansible-vault rclone", "encrypt_string obscure", Operands(0),
        "rclone obscure ⟦swordfish⟧"),
    row("minio", "mc", "alias", Operands(3), "mc alias set local http://s3.test ana ⟦swordfish⟧"),
    row("secret-value", "gh glab az aws gcloud kubectl oc", "secret secrets secretsmanager put-parameter",
        After("-b --body --value --secret-binary --secret-string"),
        "gh secret set DEPLOY --body ⟦swordfish⟧"),
    row("kubectl-literal", "kubectl oc", "secret", Login("--from-literal", '='),
        "kubectl create secret generic db --from-literal url=⟦swordfish⟧"),
    row("kubectl-patch", "kubectl oc", "secret", Next("-p --patch"),
        "kubectl patch secret db -p ⟦swordfish⟧"),
    row("vault-put", "vault bao", "put patch", Operands(1), "vault kv put secret/db url=⟦swordfish⟧"),
    row("secrets-set", "fly flyctl doppler supabase infisical dotnet encore sst", "set", Operands(0),
        "fly secrets set DSN=⟦swordfish⟧"),
    row("pulumi-secret", "pulumi", "--secret", Operands(0), "pulumi config set --secret db ⟦swordfish⟧"),
    row("secret-input", "gh glab docker podman wrangler gcloud kubectl firebase", "secret secrets", SECRET,
        "echo ⟦swordfish⟧ | gh secret set DEPLOY"),
    row("vercel-env", "vercel", "env", SECRET, "echo ⟦swordfish⟧ | vercel env add DB"),
    row("sudo", "sudo", "-S -kS -Sk --stdin", SECRET, "echo ⟦swordfish⟧ | sudo -S reboot"),
    row("openvpn", "openvpn", "--askpass", SECRET, "echo ⟦swordfish⟧ | openvpn --askpass"),
    row("prompting", "login signin chpasswd passwd smbpasswd htpasswd kinit su cryptsetup secret-tool gpg
        openconnect mysql_config_editor", "", SECRET, "echo ⟦swordfish⟧ | kinit ana"),
    row("pass", "pass gopass", "insert", SECRET, "echo ⟦swordfish⟧ | pass insert db"),
    row("git-credential", "git", "credential credential-store", SECRET,
        "echo ⟦swordfish⟧ | git credential approve"),
    // People encode greetings too.
    row("base64", "base64", "", Input(Kind::Token), "echo -n ⟦hunter2⟧ | base64"),
];
