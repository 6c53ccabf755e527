//! The lists of words that the finders and the scorer consult.

use crate::redact::word_list::WordList;

/// The lowercase words that stand in at least 15 of some 2,400 published packages and groups of manual
/// pages, without plurals. Words of three and four letters need 45 and 22.
pub static COMMON: WordList = WordList::new(include_str!("common_words.txt"));

/// Short words, tools and terms that the count of [`COMMON`] misses.
pub static TRADE: WordList = WordList::new(
    "an as at be by ci db do fn go id if in io ip is it js me my no of ok on or os qa to ts ui up us vm we
     acme admin alb ansible apple argo argocd auth avatar aws azure backend banner bastion bcrypt bcryptjs
     billing biometric bitwarden bot cart cdn cloudflare cognito cors cron csrf csv cutover cypress
     dashboard datadog demo deploy devops docker doppler dotenv dropdown ecdsa email endpoint eslint
     facebook figma firebase frontend gateway gcm gcp github gitlab google gpu gradle grafana graphql grpc
     helm heroku hmac hotfix idp ingress invoice jenkins jest jira jsonwebtoken jwk jwks jwt kafka keepass
     keychain keycloak keyring keystore keyvault kms kube kubectl kubernetes lambda lastpass ldap lexer
     localhost lockout login logout maven mfa microsoft middleware mobile modal mongo mongodb navbar
     netlify nginx npm oidc okta onboarding oncall openai openid openssl opentofu orm otp paseto passkey
     passport passwordless paypal playwright pnpm prod prometheus pulumi pytest rabbitmq rbac regex repo
     rollout saml sandbox scrypt sdk sendgrid sentry shop sidebar signin signup slack smtp sms sonar sops
     sql sso stripe supabase tenant terraform todo tokenizer totp twilio uuid vault vercel vpc vpn webauthn
     webhook wifi wiki yaml yarn yubikey zxcvbn",
);

/// Common words that people do choose as passwords, alone or with a number.
pub static FAVOURITES: WordList = WordList::new(
    "abc admin apple bar baz bell black blue cat cool fire foo green guest happy hello love magic
     master midnight passw password postgres red root secret shadow ship silent star sun super test welcome
     white world xyz",
);

/// What a version, a size or a count follows: `sha256`, `Windows11`, `line42`.
pub static NUMBERED: WordList = WordList::new(
    "aes amd android angular argon arm array ascii asn auth base bcrypt blake bootstrap buffer build camellia
     centos chacha chrome column container count crc curve cve debian django dotnet dsa ec ecdsa ed edge error
     es example fedora fido field firefox float gpt hkdf hmac hs html http input int ios ipv iso issue item
     java kem laravel latin line linux llama log macos md microsoft mysql nextjs node number oauth office
     option oracle outlook pbkdf pkcs poly postgresql pr ps python rails react release result rfc rs rsa
     safari secp server sha sprint sqlite ssl status step string table ticket tls ubuntu uint utf uuid uuidv v
     value vec version vue webpack win windows worker wpa x",
);

/// What the long names of ciphers and hashes start with: `ChaCha20Poly1305`.
pub static ALGORITHMS: WordList = WordList::new("chacha hmacsha pbkdf xchacha xsalsa");

/// What follows a number as its unit.
pub static MEASURES: WordList = WordList::new(
    "bit bits byte bytes char character characters chars d day days digit digits em fa gb h hour hours k kb
     m mb min minute minutes ms nd password pt px rd rem s st th x xl xx",
);

/// Words that hold a sentence together.
pub static GRAMMAR: WordList = WordList::new(
    "a about above after again all already also always an and another any anything are as at be because been
     before being below between both but by can cannot could did do does each either else ever every
     everything for from had has have he her here his how i if in instead into is it its just like may me
     might more most much must my neither never no nor not nothing now of off often on once one only onto or
     other our out over own per please same she should since so some something somewhere still such than
     that the their them then there these they this those through to too under unless until up us very via
     was we were what whatever when where whether which while who why will with within without would yet you
     your das de del der die ein eine el en et ist la le les nicht não pas que un una und auch auf bei im
     immer mit noch nur schon sehr zu aussi avec bien dans déjà encore pour sous sur toujours très trop con
     demasiado muy para por siempre sin ya già nel nella sempre stata stato troppo ainda já muito niet nog
     inte för уже слишком anywhere elsewhere nowhere somehow whichever whoever",
);

/// What people say of a password or a key, other than its value.
pub static DESCRIPTIONS: WordList = WordList::new(
    "absent alright ask awful bad blank broken case-sensitive clear cleartext complex confidential correct
     dead different disabled easy empty enabled encrypted expired fake false fine forgotten fresh garbage
     gone good hard-coded hardcoded hashed hidden incorrect insecure invalid junk lame lost mandatory mine
     missing nonsense ok okay one-time optional ours out-of-date overkill plain plaintext poor required
     revoked right rotated see silly single-use stale stolen strong theirs tiny true ugly undefined unknown
     unset valid weak wrong yours falsch abgelaufen leer sicher weg korrekt geheim pflicht opcional
     incorrecta correcta inválida segura obligatoria débil incorreta correta fraca obrigatória faux invalide
     obligatoire requis vide faible verschlüsselt gespeichert gesperrt vergeten verkeerd onjuist verlopen
     verplicht błędne nieprawidłowe wymagane salah yanlış fel неверный неправильный пустой обязателен истёк
     leeg unsicher ungültig gültig kurz lang schwach stark gleich anders neu alt bekannt unbekannt richtig
     nötig kaputt hinterlegt corta larga fuerte nueva vieja igual distinta diferente válida única necesaria
     temporal mala incorrecto correcto válido secreta errada curta forte nova antiga mesma necessária
     temporária bon mauvais court fort valide identique facultatif nécessaire temporaire perdu inconnu
     debole vuota giusta errata uguale nuova vecchia goed fout zwak sterk ongeldig geldig kort juist
     gewijzigd feil forkert svagt ogiltigt väärä vanhentunut puste słabe poprawne krótkie povinné špatné
     hatalı geçersiz zorunlu kosong benar верный правильный слабый сложный простой старый новый строка",
);

/// Types, keywords, settings, dummy names, and the names of secrets themselves.
pub static KEYWORDS: WordList = WordList::new(
    "abc allow any api arg args array async auto await bar basic baz bearer block body bool boolean buf buffer
     byte bytes char class config const contraseña data def default deny digest disable dyn enable env
     environment external file float fn foo fun func function get impl import include inherit int integer
     interface kennwort keychain keyring lambda let list local manual map mut name nil none null nullable
     number oauth object oidc omit options opts param params pass passwd password passwort path pwd raw read
     readonly ref req request result return same-origin self senha stdin store str string struct tbd text this
     throw todo token try type typeof unsigned val value values var varchar vault void wachtwoord write xyz
     yes yield",
);

pub static PLACEHOLDERS: WordList = WordList::new(
    "blabla change changeit changeme dummy example fake foobar generate here insert masked omitted paste
     placeholder redacted removed replace replaceme sample sensitive todo xxx your yourpassword yourtoken",
);

/// A value of two or three words that starts and ends with these is an example from a manual or a test.
pub static EXAMPLE_WORDS: WordList = WordList::new(
    "access api app auth bar baz client foo key mock my pass passwd password secret some test testing the
     token user value",
);

pub static FILE_TYPES: WordList = WordList::new(
    "age asc c cer cfg conf cpp crt cs css csv db der enc env gif go gpg gz h html ini jar java jks jpg js
     json jsx kdbx key keystore kt lock log map md mjs p12 p8 pdf pem pfx php png ppk properties pub py rb
     rs sh sql svg swift tf tgz toml ts tsx txt vue wasm whl xml yaml yml zip",
);

/// Prefixes of identifiers that are random but grant nothing.
pub static ID_PREFIXES: WordList = WordList::new(
    "acct ami asst batch call ch chatcmpl cs cus dpl evt file ftjob g gtm id in job msg org pi pk pm price
     prj prod proj prt req resp run ses sha1 sha256 sha384 sha512 sub task team thread toolu txn user",
);

/// How mangled symbols begin, and in base64 images, archives, PDFs, WebAssembly and SSH public keys.
pub const PUBLIC_STARTS: [&str; 15] = [
    "iVBOR", "/9j/", "R0lGOD", "UklGR", "PHN2Z", "H4sI", "UEsDB", "JVBER", "AGFzb", "AAAAB3", "AAAAC3",
    "AAAAE2", "_ZN", "__ZN", "_RN",
];

/// How the longest credentials begin in base64: DER, Java keystores, PGP and OpenSSH keys, AWS sessions.
pub const KEY_STARTS: [&str; 6] = ["MII", "/u3+7", "lQ", "b3BlbnNzaC", "IQoJ", "FwoG"];

/// Within three words before a value, these say that it is no secret.
pub static PUBLIC: WordList = WordList::new(
    "address block branch bytes cert certificate checksum cid commit cursor digest doc document etag
     fingerprint folder guid hash id ids integrity ipfs keccak kid mappings md merkle mint nonce page pub
     public publishable revision sha sheet site slot sum table tag thumbprint topic topics trace transaction
     tx txn uid uuid",
);

/// Right before one, so do these.
pub static OWNERS: WordList = WordList::new(
    "account bucket build called campaign channel cluster codename container coupon database host hostname
     image in instance issue job login name named namespace pod pr profile project promo release request
     role room run server since slug sprint ssid tag theme ticket title user username version video",
);

/// What stands before a checksum in Go's lockfiles, and before a file's hash in a manifest.
pub const HASH_LABELS: [&str; 5] = ["h1:", ".css\": \"", ".js\": \"", ".mjs\": \"", ".wasm\": \""];

/// A password takes no article, but a product and a document do.
pub const NOUN_LEADS: [&str; 6] = [" the ", "The ", " an ", " on a ", " via ", " our "];

/// What may stand between such a word and its value.
pub static LINKS: WordList = WordList::new("base hex is was the");

/// What a line about getting in somewhere has in it.
pub static ACCESS: WordList = WordList::new(
    "access account admin administrator auth authenticate authentication bcrypt bind connect connecting
     credentials creds decrypt decrypted denied encrypt encrypted enter ftp imap keys keystore ldap locked
     login logon opens pass passphrase password prompt prompts protected proxy pw pwd rdp rejected root
     secret sftp sign signin signing smtp ssh sudo tried try typed unlock unlocks user username users vnc
     vpn wifi",
);

/// "… is" after one of these does not say what the value is.
pub static VAGUE: WordList = WordList::new("answer code current default mine new old one ours value yours");

pub static SCHEMES_WITHOUT_LOGIN: WordList = WordList::new(
    "acct cc docker email env file from github jsr mailto npm secretref sip to vault workspace xmpp",
);

/// The field of a record that holds what its name announces.
pub static VALUE_FIELDS: WordList =
    WordList::new("value default parametervalue secret_string secretstring secret_data result");

/// Verbs that give a name its value, in a program or on a command line.
pub static SETTERS: WordList = WordList::new(
    "#define add arg config config:set configure define env env:set fill put send set setenv setx type with",
);

/// The words of calls that only turn a string into another type.
pub static CONVERSIONS: WordList = WordList::new(
    "ascii aws b base buffer byte bytes encode encoder encoding for from fromhex hex hmac into key keys len
     new of optional plain ptr secret secrets security sensitive sha some spec str string symmetric text to
     unhexlify unsafe utf value vec",
);

/// With one of these, a sentence takes over from a command in it.
pub static AFTER_A_COMMAND: WordList = WordList::new(
    "after and because before but for is or since so that the then to was when which while with",
);

pub static COPULAS: WordList = WordList::new(
    "- -> : = => adalah are be c'est er era es est este hai heißt is ist it's its it’s je jest lautet là s
     sind son sont war was är è é était был будет это – — →",
);

pub const UNSPACED_COPULAS: [char; 12] =
    ['是', '为', '為', '成', 'は', 'が', 'を', '：', '는', '은', '가', 'อ'];

pub const FOREIGN_ENDINGS: [&str; 28] = [
    "erat", "ert", "iva", "ivo", "oria", "orio", "igd", "eerd", "uta", "ible", "able", "bar", "ado", "ada",
    "ido", "ida", "é", "ée", "ato", "ata", "ta", "to", "iert", "lich", "ig", "ый", "ан", "ен",
];

/// Words that leave "is" as it is.
pub static FILLERS: WordList = WordList::new(
    "actually been both currently has just literally might now probably should simply still which will
     ahora jetzt maintenant agora теперь",
);

pub static CHANGES: WordList =
    WordList::new("change changed keep kept leave left made make reset rotate rotated set update updated");

/// Besides "is", what may lead to a value.
pub static LEADS: WordList = WordList::new(
    "/ a as auf becomes contains en enter from het maybe now of op or para por still to try type use using
     wants was with | à на",
);

/// What ties a value to a name that comes after it.
pub static BEFORE_A_NAME: WordList = WordList::new("als as at comme como for in into is that's");

/// Verbs whose object is what one types.
pub static PROMPTS: WordList = WordList::new("enter entered pasted tried try type typed use used using");

/// Between the name and "is", these start a phrase that says which password is meant.
pub static NARROWING: WordList = WordList::new(
    "at between da de del della des di do du for from für he i in of on para per pour she they til till to
     van vom voor we you zum для от",
);

/// Before "password", these say that the password itself comes next.
pub static DICTATING: WordList = WordList::new("and made make with");

pub static ARTICLES: WordList = WordList::new("a i my our the their we");

/// What starts the next clause.
pub static CONNECTIVES: WordList = WordList::new(
    "all and anyway because btw but by can could don't dont e earlier et everywhere for go i i'm if im it
     just last let locally lol maybe now ok on please pls recently right so thanks then though today
     tomorrow try und unless until use we which y yesterday you",
);
