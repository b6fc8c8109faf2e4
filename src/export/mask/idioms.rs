//! Secrets that can be told by their place in an address, a header, a command or a call.

use std::{ops::Range, sync::OnceLock};

use regex::bytes::Regex;

use super::{
    pattern::compile,
    values::{self, ValueLook},
};

struct Idiom {
    /// Without one of these, which have `|` between them, a text need not be searched.
    cues: &'static str,
    /// Each group is a secret. `§` is such a group for a word of the shell or a string, and `…`
    /// stands for the words of a command up to one of its flags.
    pattern: &'static str,
    /// The least that it must look like.
    needed: ValueLook,
}

const fn idiom(cues: &'static str, pattern: &'static str, needed: ValueLook) -> Idiom {
    Idiom { cues, pattern, needed }
}

#[rustfmt::skip]
const IDIOMS: [Idiom; 31] = [
    // Addresses. A password may hold a slash, unless it begins as a port does.
    idiom("://", r#"://[^\s:/?\#"'`<>\[]*:([^\s/"'`<>]+|\d*[^\s\d/"'`<>$\{\\][^\s"'`<>@]*)@[\w\[$<{]"#, ValueLook::Word),
    idiom("://", r"://([\w.~%-]+)(?::|:x-oauth-basic)?@\w", ValueLook::Random),
    idiom("@tcp(|jdbc:oracle", r#"\w:([^\s:"'`]+)@tcp\(|jdbc:oracle:\w+:\w+/([^\s@]+)@"#, ValueLook::Word),
    idiom("?code=|&code=", r"[?&]code=([\w.%/-]+=*)", ValueLook::Random),
    idiom("hooks.slack|/webhooks/|.telegram", r"(?:hooks\.slack\.com/\w+/|discord(?:app)?\.com/api/webhooks/|api\.telegram\.org/bot)([\w/-]{20,}|\d+:[\w-]+)", ValueLook::Word),
    // Headers.
    idiom("uthorization|UTHORIZATION", r#"(?i:authorization)\\?["']?\]?[ \t]*[:=,][ \t]*\\?["'`]?(?i:basic|bearer|token|api-?key|key|bot) +([\w.~+/|:-]{8,}=*)"#, ValueLook::Word),
    idiom("Bearer ", r"Bearer ([\w.~+/|-]{16,}=*)", ValueLook::Random),
    idiom("ookie:|ookie\":|--cookie |-b \"|-b '", r#"(?:(?i:cookie)["']?: *["']?| (?:-b|--cookie) ["']?)((?:[\w.-]+=[^\s;"']*; *)*[\w.-]+=[\w.%+/:=-]{16,})"#, ValueLook::Phrase),
    idiom("SESSID=|SESSIONID=|sessionid=|.sid=", r"(?:SESS(?:ION)?ID|sessionid|connect\.sid)=([\w.%+/:-]+)", ValueLook::Random),
    // Files.
    idiom("machine |default login", r"(?:machine \S+|default)(?:\s+login \S+)?\s+password[ \t]+§", ValueLook::Word),
    idiom(":5432:", r":5432:[\w*-]+:[\w*-]+:(\S+)", ValueLook::Word),
    // A field whose value stands before its name.
    idiom("\"value\":|- value:", r#"value"?: *("[^"\n]*"|[^\s",]+),?\s+"?(?:name|key)"?: *"?\w*(?:PASSWORD|SECRET|TOKEN|_KEY)\b"#, ValueLook::Word),
    // `-----BEGIN` and the rest of a private key's mark, in Base64.
    idiom("LS0tLS1CRUdJTi", r"(LS0tLS1CRUdJTi[A-Za-z0-9+/]{0,16}(?:UFJJVkFURS|BSSVZBVEU|QUklWQVRF)[A-Za-z0-9+/]+=*)", ValueLook::Word),
    // Commands.
    idiom("mysql|mariadb", r"\b(?:mysql|mariadb)[\w-]*… -p§", ValueLook::Word),
    idiom("sshpass", r"sshpass -p ?§", ValueLook::Word),
    idiom("login -|docker login|podman login|oc login|registry login|twine|mongo|mosquitto_", r"\b(?:(?:docker|podman|az|oc|cf|registry) login|twine|mongo(?:sh|dump|restore|import|export)?)… -p §|mosquitto_[ps]ub… -P §", ValueLook::Word),
    idiom("redis-cli", r"redis-cli… (?:-a|AUTH) §", ValueLook::Word),
    idiom("sqlcmd|zip -", r"\b(?:sqlcmd|(?:un)?zip)… -P §", ValueLook::Word),
    idiom("ldap", r"\bldap[a-z]+… -w §", ValueLook::Word),
    idiom("curl ", r#"\bcurl… (?:-[a-zA-Z]*u ?|--(?:proxy-)?user[ =])(?:"[^\s:"]*:([^"\n]+)|'[^\s:']*:([^'\n]+)|[\w.@$\{\}-]*:([^\s"'`]+))"#, ValueLook::Word),
    idiom("chpasswd", r#"echo ["']?[\w-]+:([^\s"']+)["']? *\| *(?:sudo )?chpasswd"#, ValueLook::Word),
    idiom("smbclient", r#"smbclient… -U ["']?[\w\\/.-]+%([^\s"']+)"#, ValueLook::Word),
    idiom("htpasswd -", r"htpasswd(?: -\w*n\w*| -\w*b\w* \S+) \S+ §", ValueLook::Word),
    idiom(" pass:", r"-pass(?:in|out|word)? pass:§", ValueLook::Word),
    idiom("-stdin|sudo -S", r"\b(?:echo|printf)(?: -n)? § *\| *(?:sudo -S|[^\n|]*--password-stdin)", ValueLook::Word),
    idiom("-AsPlainText", r"ConvertTo-SecureString(?: -String)? §", ValueLook::Phrase),
    idiom("cargo login|vault login", r"(?:cargo|vault) login §", ValueLook::Random),
    // SQL and calls.
    idiom("IDENTIFIED |identified by|identified with|PASSWORD '|password '", r"(?i:identified(?: with \w+)? by|(?:with|login|encrypted|superuser|(?:user|role) \w+) password) ('[^'\n]*')", ValueLook::Phrase),
    idiom("auth=(|auth = (|asicAuth(|asic_auth(|Credential(|Credentials(|.login(", r#"(?:\bauth ?= ?|Basic_?Auth|basic_?[aA]uth|Credentials?|\.login)\([^(),\n]+, *("[^"\n]*"|'[^'\n]*') *\)"#, ValueLook::Word),
    idiom("getConnection(", r#"getConnection\([^,\n]+,[^,\n]+, *("[^"\n]*")"#, ValueLook::Word),
    idiom("jwt.sign|jwt.verify|jwt.encode|jwt.decode|createHmac", r#"(?:jwt\.(?:sign|verify|encode|decode)|createHmac)\((?:\{[^\n}]*\}|[^,\n]+), *("[^"\n]*"|'[^'\n]*')"#, ValueLook::Word),
];

static PATTERNS: [OnceLock<Regex>; IDIOMS.len()] = [const { OnceLock::new() }; IDIOMS.len()];

pub fn cues() -> impl Iterator<Item = &'static str> {
    IDIOMS.iter().map(|idiom| idiom.cues)
}

/// Searches for the idiom that has this index among the [`cues`].
pub fn find(index: usize, text: &str, found: &mut Vec<Range<usize>>) {
    let idiom = &IDIOMS[index];
    let pattern = PATTERNS[index].get_or_init(|| {
        let pattern = idiom.pattern.replace('§', r#"("[^"\n]*"|'[^'\n]*'|[^\s"'`-][^\s"`]*)"#);
        compile(&pattern.replace('…', r#"(?: (?:\\\n|"[^"\n]*"|'[^'\n]*'|[^\n|;&"'`])*?)??"#))
    });
    for groups in pattern.captures_iter(text.as_bytes()) {
        for group in groups.iter().skip(1).flatten() {
            let bytes = match group.as_bytes() {
                [b'"', .., b'"'] | [b'\'', .., b'\''] => group.start() + 1..group.end() - 1,
                _ => group.range(),
            };
            if text.get(bytes.clone()).is_some_and(|value| values::look(value) >= idiom.needed) {
                found.push(bytes);
            }
        }
    }
}
