//! The names that tell of a secret.

use crate::redact::word_list::WordList;
use Kind::{Credentials, Key, Login, Pass, Password, Pin, Secret, Signature, Token};
use When::{After, Always, Near, Variable};

/// What a name promises, from the weakest promise to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Unnamed,
    /// A string that follows another in a call, as a password follows its user.
    Argument,
    /// `sig`, `salt`, `session`: secret only when a machine made the value.
    Signature,
    /// `login`, `connect`: no secret, but the password tends to come with it.
    Login,
    /// A bare `key`, which is usually a map's.
    Key,
    /// Secret when the value is digits.
    Pin,
    /// A login in a sentence, and a token in a program.
    Credentials,
    /// `token`, `auth`: secret unless the value is made of words.
    Token,
    /// `pass`: a password, or a compiler's pass and a verb.
    Pass,
    /// `api_key`, `secret`.
    Secret,
    Password,
}

impl Kind {
    /// What the value assigned to such a name is. A login's is the user, or else a key.
    pub fn when_assigned(self) -> Self {
        match self {
            Login => Signature,
            Credentials => Token,
            other => other,
        }
    }
}

#[derive(Clone, Copy)]
pub enum When {
    Always,
    /// The word before is one of these. `?` and `&` stand for a query.
    After(&'static str),
    /// The name is one word, and its line or its block has one of these.
    Near(&'static str),
    /// The name is an environment variable's, of several words.
    Variable,
}

/// A name is known by its last word. The first row that fits decides.
pub struct Row {
    pub id: &'static str,
    pub words: &'static str,
    pub when: When,
    pub kind: Option<Kind>,
    /// A name, after any words that stand before it.
    pub example: &'static str,
}

type Text = &'static str;

const fn row(id: Text, words: Text, when: When, kind: Option<Kind>, example: Text) -> Row {
    Row { id, words, when, kind, example }
}

#[rustfmt::skip]
pub const NAMES: &[Row] = &[
    row("password", "password passwords passwd passphrase passcode pasword passord passowrd passwrd passwrod
        pssword pswd psswd psw authtok pword pw pwd psk mnemonic requirepass masterauth storepass keypass bindpw passwort kennwort
        wachtwoord senha parola salasana heslo haslo passe mdp contrasena adgangskode jelszo sifre
        passwordnya passordet adgangskoden salasanani sandi sandinya parolam sifrem
        lozinka geslo contrasenya", Always,
        Some(Password), "PGPASSWORD"),
    row("account-pass", "pass", After("admin app auth db ftp gpg its key keychain keystore ldap login mail mongo my
        mysql nas new old pg postgres redis root router server sftp smtp sql ssh store sudo user vault vpn
        wifi zip"), Some(Password), "SMTPPASS"),
    row("proxy-pass", "pass", After("proxy fastcgi uwsgi grpc first second render"), None, "proxy_pass"),
    row("passed-test", "pass", Near("---"), None, "--- PASS"),
    row("variable-pass", "pass", Variable, Some(Password), "NAS_PASS"),
    row("users-pass", "pass", Near("login user username email"), Some(Password), "user ana, pass"),
    row("pass", "pass", Always, Some(Pass), "pass"),
    row("phrase", "phrase words", After("seed recovery secret pass backup"), Some(Password), "seedPhrase"),
    row("secret-by-name", "secret", After("delete describe edit existing pull tls"), Some(Key), "existingSecret"),
    row("chosen-secret", "secret", After("app client cookie jwt session shared signing webhook"),
        Some(Password), "JWT_SECRET"),
    row("variable-secret", "secret", Variable, Some(Password), "NEXTAUTH_SECRET"),
    row("secret", "secret apikey geheimnis secreto segredo", Always, Some(Secret), "secret"),
    row("vault-role", "id", After("secret"), Some(Key), "secret_id"),
    row("harmless-token", "token tokens", After("bos cancel cancellation change cls completion continuation
        design eos idempotency input mask max mon next output pad page pagination prompt sep stop total unk"),
        None, "nextPageToken"),
    row("harmless-key", "key keys", After("cache eddsa foreign gpg hot idempotency index kms lookup map max mon next object
        page partition primary pub public publishable range recv redis row site socket sort translation unique"), None,
        "partitionKey"),
    row("naming-key", "key keys", After("host input output project query routing virtual"), Some(Signature),
        "routing_key"),
    row("chosen-key", "key", After("jwt pragma preshared secret shared signing wep wifi wpa"), Some(Password),
        "jwtKey"),
    row("granting-key", "key token", After("access account activation admin api app application auth
        authentication authorization bearer bot client consumer decryption deploy enc encryption hmac
        integration jwt licence license master oauth personal priv privacy private recovery refresh role root
        sas secret secretaccess security service session setup shared signing subscription totp tsig unseal
        wallet webhook"), Some(Secret), "X-Api-Key"),
    row("query-key", "key", After("? &"), Some(Token), "?key"),
    row("cache-key", "key", Near("cache gpg"), None, "cache hit for key"),
    row("key-in-section", "key", Near("encryption hmac jwt signing ssid wifi wpa"), Some(Password),
        "Jwt: { key"),
    row("variable-key", "key pat pepper salt", Variable, Some(Token), "STRIPE_KEY"),
    row("variable-token", "token", Variable, Some(Secret), "GITHUB_TOKEN"),
    row("token", "token authorization bearer cookie cookies jwt clave chave sleutel jeton privkey tkn",
        Always, Some(Token), "csrftoken"),
    row("granting-keys", "keys tokens", After("access api app auth private secret wifi"), Some(Token),
        "api_keys"),
    row("key", "key keys pat tokens", Always, Some(Key), "key"),
    row("bind-credentials", "credential credentials", After("bind"), Some(Password), "bindCredentials"),
    row("variable-login", "auth creds login", Variable, Some(Pass), "REDIS_AUTH"),
    row("wallet", "priv metamask license licence aes ecdsa fernet keypair", Always, Some(Key), "priv"),
    row("credentials", "auth cred creds credential credentials logins secrets zugangsdaten credenciales
        credenciais identifiants", Always, Some(Credentials), "creds"),
    row("one-time-seed", "seed", After("fa mfa otp totp authenticator wallet"), Some(Secret), "TOTP_SEED"),
    row("pin-code", "code", After("alarm door fa gate lock mfa otp pin security sms time token totp unlock
        verification"), Some(Pin), "--token-code"),
    row("access-code", "code codes", After("access backup recovery scratch"), Some(Password), "recovery codes"),
    row("pin", "pin pincode puk", Always, Some(Pin), "pin"),
    row("one-time", "otp totp mfa", Always, Some(Token), "totp"),
    row("login", "login signin sudo authenticate encrypted unlock unlocks wifi wlan", Always, Some(Login), "login"),
    row("signature", "sig signature salt pepper session sessionid jsessionid phpsessid sid seed", Always,
        Some(Signature), "X-Amz-Signature"),
];

/// Last words that may be glued to the one before, and whether they mean the same after any word.
pub const GLUED: [(&str, bool); 12] = [
    ("passphrase", true),
    ("apikey", true),
    ("storepass", true),
    ("keypass", true),
    ("password", true),
    ("passwd", true),
    ("secret", true),
    ("token", true),
    ("pwd", true),
    ("pw", true),
    ("key", false),
    ("pass", false),
];

/// Names that are not one ASCII word. Case is only ignored in ASCII, hence the repeats.
pub struct Phrases {
    pub id: &'static str,
    pub texts: &'static [&'static str],
    pub kind: Kind,
    pub example: &'static str,
}

#[rustfmt::skip]
pub const PHRASES: &[Phrases] = &[
    Phrases { id: "signing-in", kind: Login, example: "sign in as ana with ⟦hunter2⟧", texts: &["log in",
        "logging in", "signing in", "locked with", "protected with", "logged in", "log into", "sign in",
        "signed in", "rdp in", "ssh in", "ssh into", "ssh as", "connect as", "log on", "unlock it",
        "basic auth", "anmelden", "логин", "账号", "ログイン"] },
    Phrases { id: "password-phrase", kind: Password, example: "rocommunity ⟦hunter2⟧",
        texts: &["identified by", "key content", "snmp-server community", "rocommunity", "rwcommunity",
        "community string", "community_string", "p/w", "wpa2 key", "mot de passe", "kata sandi", "securestring", "mi clave"] },
    Phrases { id: "password-abroad", kind: Password, example: "пароль ⟦hunter2⟧", texts: &["contraseña",
        "hasło", "lösenord", "jelszó", "şifre", "Şifre", "şifresi", "mật khẩu", "пароль", "Пароль", "ПАРОЛЬ",
        "паролем", "κωδικός", "סיסמה", "密码", "密碼", "口令", "パスワード", "暗証番号", "비밀번호", "비번", "암호", "كلمة المرور",
        "كلمة السر", "رمز عبور", "पासवर्ड", "รหัสผ่าน"] },
    Phrases { id: "key-abroad", kind: Token, example: "密钥是{{hex:32}}", texts: &["schlüssel", "clé", "токен",
        "Токен", "ключ", "Ключ", "密钥", "密鑰", "秘钥", "私钥", "令牌", "トークン", "キー", "토큰"] },
];

/// Functions whose string argument is a secret for its position, whatever it looks like.
pub struct Call {
    pub id: &'static str,
    /// How the function's name ends, in lowercase.
    pub endings: &'static str,
    /// Counted from 0.
    pub position: usize,
    pub example: &'static str,
}

#[rustfmt::skip]
pub const CALLS: &[Call] = &[
    Call { id: "hashing", position: 0, example: "bcrypt.hash('⟦swordfish⟧', 10)", endings: "bcrypt.hash
        bcrypt.hashsync bcrypt.compare hashpw argon2.hash password_hash make_password hashpassword btoa
        hmac.new .totp wallet from_key privatekeytoaccount" },
    Call { id: "after-user", position: 1, example: "smtp.login('ana', '⟦swordfish⟧')", endings: "login
        basicauth basic_auth digestauth auth.basic authprovider authenticationtoken credential credentials
        passwordauthentication simple_bind_s createhmac wifi.begin jwt.sign jwt.verify jwt.encode jwt.decode
        twilio algoliasearch" },
    Call { id: "after-host-and-user", position: 2, example: "new PDO(dsn, 'root', '⟦swordfish⟧')", endings:
        "pdo __construct mysqli connect connection sequelize create_user create_superuser ftp ftp_tls ldap_bind" },
];

/// Endings that pick one of several secrets and leave the meaning alone.
pub static VARIANTS: WordList = WordList::new(
    "b backup base confirm confirmation content current data dev development encoded hex live local new old
     plain plaintext prod production qa raw stage staging str string test text v val value wo",
);

/// Endings that make the name one of a fact about a secret.
pub static FACTS: WordList = WordList::new(
    "address age algorithm arn at attempts backend checksum class cost count days digest dir encoder
     endpoint env error expiry field file fingerprint format hash hasher header id ids index iterations kind
     label length lifetime limit max message min mode name path pattern policy prefix provider ref regex
     rounds scheme seconds sha size strategy thumbprint time timeout ttl type uri url version",
);

/// Before a secret's name, these make it one of a screen, a message or a switch.
pub static SWITCHES: WordList = WordList::new(
    "allow ask change check enter forgot has hide incorrect invalid is missing no prompt require reset show
     skip update use validate verify wrong",
);
